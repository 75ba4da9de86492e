package org.offload4j.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.offload4j.HeapSettings;

class SettingsTest {
    @Test
    void hasDefaults() {
        assertThat(Settings.from(Map.of("LIBOMPTARGET_HEAP_SIZE", " ")))
                .isEqualTo(new Settings(
                        new HeapSettings(512 << 20, HeapSettings.Allocator.BUMP, false), false, Optional.empty()));
    }

    @ParameterizedTest
    @CsvSource({
        "65536,65536",
        "64K,65536",
        "64 MiB,67108864",
        "64mb,67108864",
        "1.5g,1610612736",
        "0x10000,65536",
        "0,0",
        "010,10"
    })
    void readsSizes(String text, long bytes) {
        assertThat(Settings.from(Map.of("LIBOMPTARGET_HEAP_SIZE", text + "\r"))
                        .heap()
                        .bytes())
                .isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource({"1,true,false", "8,false,true", "9,true,true", "0x6,false,false"})
    void readsTheDebugMask(String mask, boolean assertions, boolean tracked) {
        assertThat(Settings.from(Map.of("LIBOMPTARGET_DEVICE_RTL_DEBUG", mask, "OFFLOAD_HEAP_ALLOCATOR", "Reusing")))
                .isEqualTo(new Settings(
                        new HeapSettings(512 << 20, HeapSettings.Allocator.REUSING, tracked),
                        assertions,
                        Optional.empty()));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '=',
            value = {
                "LIBOMPTARGET_HEAP_SIZE=-1",
                "LIBOMPTARGET_HEAP_SIZE=64X",
                "LIBOMPTARGET_HEAP_SIZE=1.5",
                "LIBOMPTARGET_HEAP_SIZE=1,5g",
                "LIBOMPTARGET_HEAP_SIZE=1T",
                "LIBOMPTARGET_HEAP_SIZE=18446744073709551617",
                "LIBOMPTARGET_DEVICE_RTL_DEBUG=on",
                "OFFLOAD_HEAP_ALLOCATOR=best"
            })
    void namesABadValue(String name, String text) {
        assertThatThrownBy(() -> Settings.from(Map.of(name, text)))
                .hasMessageStartingWith("bad " + name + " '" + text + "': ");
    }
}
