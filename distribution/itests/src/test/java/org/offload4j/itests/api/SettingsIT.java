package org.offload4j.itests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.offload4j.itests.api.WithTestBackend.assertFails;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.Device;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.HeapSettings;
import org.offload4j.Kernel;
import org.offload4j.Launch;
import org.offload4j.MemoryStats;
import org.offload4j.Offload;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Job;
import org.offload4j.itests.support.Logged;
import org.offload4j.itests.support.SystemProperty;

/** What the settings do to a runtime on the class path. */
class SettingsIT {
    @TempDir
    Path folder;

    @Test
    void aPropertyComesBeforeTheFileWhichMayBeUntidy() throws IOException {
        Path file = Files.writeString(
                folder.resolve("a.conf"),
                "\uFEFF heap.size = 1.5m \r\n\r\n# note\r\nOFFLOAD_HEAP_ALLOCATOR=reusing\r\nheap.sise=1\r\ncuda.library=absent");
        try (var _ = SystemProperty.set("config", file);
                var logged = new Logged()) {
            assertThat(heap()).isEqualTo(new HeapSettings(3 << 19, HeapSettings.Allocator.REUSING, false));
            assertThat(logged.messages)
                    .containsExactly("heap.sise in " + file + ":5 is ignored: there is no such setting");
            try (var _ = SystemProperty.set("heap.size", "0x100000")) {
                assertThat(heap().bytes()).isEqualTo(1 << 20);
            }
        }
    }

    @Test
    void aMistypedPropertyGetsAWarning() {
        try (var _ = SystemProperty.set("heap.sise", "1M");
                var _ = SystemProperty.set("host.devices", 2);
                var logged = new Logged()) {
            assertThat(heap().bytes()).isEqualTo(512 << 20);
            assertThat(logged.messages)
                    .containsExactly("the property offload4j.heap.sise is ignored: there is no such setting");
        }
    }

    @Test
    void everyExampleInTheShippedFileIsValid() throws IOException {
        String shipped = Files.readString(Checkout.file("distribution/conf/offload4j.conf"));
        Path file = Files.writeString(folder.resolve("a.conf"), shipped.replaceAll("(?m)^#(?=\\w)", ""));
        try (var _ = SystemProperty.set("config", file);
                var logged = new Logged()) {
            assertThat(heap().bytes()).isEqualTo(512 << 20);
            assertThat(logged.messages).isEmpty();
        }
    }

    @Test
    void aBadValueInTheFileIsNamedWithItsLine() throws IOException {
        Path file = Files.writeString(folder.resolve("a.conf"), "\nLIBOMPTARGET_MEMORY_MANAGER_THRESHOLD = 64 Mbit");
        try (var _ = SystemProperty.set("config", file)) {
            assertFails(
                    Offload::open,
                    ErrorCode.UNINITIALISED,
                    "LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD in " + file + ":2 '64 Mbit'");
        }
    }

    @Test
    void aSettingUnderBothItsNamesIsRefused() throws IOException {
        Path file = Files.writeString(folder.resolve("a.conf"), "heap.size = 1M\nLIBOMPTARGET_HEAP_SIZE = 2M");
        try (var _ = SystemProperty.set("config", file)) {
            assertFails(Offload::open, ErrorCode.UNINITIALISED, "set twice", file + ":1", file + ":2");
        }
    }

    @Test
    void aBackendsSettingsAreCheckedToo() throws IOException {
        Path file = Files.writeString(
                folder.resolve("a.conf"), "host.devices = two\ncuda.libary = x\ndefault.device = cdua");
        try (var _ = SystemProperty.set("config", file);
                var logged = new Logged();
                var offload = Offload.open()) {
            assertThat(String.join("\n", logged.messages))
                    .contains("cuda.libary in", "backend host cannot start: bad host.devices in");
            assertFails(offload::defaultDevice, ErrorCode.NOT_FOUND, "default.device", "cdua");
        }
    }

    @Test
    void aFileThatGoesBadDoesNotSpoilAReload() throws IOException {
        Path file = Files.writeString(folder.resolve("a.conf"), "host.devices = 2");
        try (var _ = SystemProperty.set("config", file);
                var offload = Offload.open()) {
            Files.writeString(file, "quota 8G");
            Job.assertSurvivesReloads(offload, "host", offload.device("host:1"));
        }
    }

    @Test
    void onlyBuffersUpToTheThresholdArePooled() {
        try (var _ = SystemProperty.set("pool.threshold", "1000");
                var offload = Offload.open()) {
            Device host = offload.device("host");
            for (int i = 0; i < 3; i++) {
                host.allocate(1000).close();
                host.allocate(5000).close();
            }
            assertThat(host.memory())
                    .extracting(MemoryStats::driverAllocations, MemoryStats::driverFrees)
                    .containsExactly(4L, 3L);
        }
    }

    @Test
    void withoutValidationTypesPassAndLifetimesDoNot() {
        try (var _ = SystemProperty.set("disable.validation", "1");
                var offload = Offload.open()) {
            Device host = offload.device("host");
            Kernel saxpy = host.compile(Checkout.example("saxpy.c")).kernel("saxpy");
            DeviceQueue queue = host.newQueue();
            var x = queue.upload(new int[] {Float.floatToIntBits(10)});
            var y = queue.upload(new float[] {0});

            queue.run(saxpy, Grid.of(1), 1.9, 0.1, x, y.asReadOnly());

            assertThat(queue.download(y)).containsExactly(1);
            Launch bound = saxpy.bind(Grid.of(1), 1, 1, x, y);
            x.close();
            assertFails(() -> queue.run(bound), ErrorCode.CLOSED);
            assertFails(() -> queue.run(saxpy, Grid.of(1), 1, 1, x, y), ErrorCode.CLOSED);
            offload.backends().stop("host");
            assertFails(() -> queue.download(y), ErrorCode.DEVICE_REMOVED);
        }
    }

    private static HeapSettings heap() {
        try (var offload = Offload.open()) {
            return offload.device("host").memory().heap().settings();
        }
    }
}
