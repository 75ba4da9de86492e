package org.offload4j.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.offload4j.HeapSettings;
import org.offload4j.internal.SettingSearch;

class SettingsTest {
    @Test
    void hasDefaults() {
        assertThat(from(Map.of("LIBOMPTARGET_HEAP_SIZE", " ")).heap())
                .isEqualTo(new HeapSettings(512 << 20, HeapSettings.Allocator.BUMP, false));
        assertThat(from(Map.of()).quotas()).isSameAs(Quotas.NONE);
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
        assertThat(from(Map.of("LIBOMPTARGET_HEAP_SIZE", text + "\r")).heap().bytes())
                .isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource({"1,true,false", "8,false,true", "9,true,true", "0x6,false,false"})
    void readsTheDebugMask(String mask, boolean assertions, boolean tracked) {
        assertThat(from(Map.of("LIBOMPTARGET_DEVICE_RTL_DEBUG", mask, "OFFLOAD_HEAP_ALLOCATOR", "Reusing")))
                .extracting(Settings::heap, Settings::assertions)
                .containsExactly(new HeapSettings(512 << 20, HeapSettings.Allocator.REUSING, tracked), assertions);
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
                "OFFLOAD_HEAP_ALLOCATOR=best",
                "OFFLOAD_QUOTA=1G,2G",
                "OFFLOAD_QUOTA=1,5G",
                "OFFLOAD_QUOTA=1G,",
                "OFFLOAD_DRAIN_MILLIS=5000",
                "LIBOMPTARGET_STACK_SIZE=1M",
                "LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD=off",
                "OFFLOAD_TRACE=2",
                "OFFLOAD_CHECK=strict",
                "OFFLOAD_DISABLE_VALIDATION=none",
                "OFFLOAD_ALLOCATION_TRACES=maybe"
            })
    void namesABadValue(String name, String text) {
        assertThatThrownBy(() -> from(Map.of(name, text))).hasMessageStartingWith("bad " + name + " '" + text + "': ");
    }

    @Test
    void everyOptionIsDescribedToMetatype() {
        assertThat(Path.of("src/main/resources/OSGI-INF/metatype/org.offload4j.xml"))
                .content()
                .contains(Stream.of(Option.values())
                        .map(option -> "<AD id=\"" + option.key() + "\"")
                        .toList());
    }

    @Test
    void readsQuotas() {
        Quotas quotas = from(Map.of("OFFLOAD_QUOTA", "1K , big.one = 2 MiB")).quotas();
        assertThat(List.of(quotas.of("big.one"), quotas.of("other"))).containsExactly(2L << 20, 1024L);
    }

    private static Settings from(Map<String, String> environment) {
        return Settings.from(option -> SettingSearch.of(option.variable(), environment.get(option.variable())));
    }
}
