package org.offload4j.itests.api;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.BackendInfo;
import org.offload4j.Backends;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceLostException;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.HeapSettings;
import org.offload4j.Kernel;
import org.offload4j.KernelSource;
import org.offload4j.Launch;
import org.offload4j.MemoryKind;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.Program;
import org.offload4j.ReloadOptions;
import org.offload4j.ReloadReport;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Jars;
import org.offload4j.itests.support.Job;
import org.offload4j.testbackend.control.Interceptor;
import org.offload4j.testbackend.control.TestDriver;

/** A backend's code is replaced while its users keep their handles. */
class ReloadIT extends WithTestBackend {
    private static final Grid ONE = Grid.of(1);
    private static final ReloadOptions FORCE = ReloadOptions.DEFAULT.withForce();

    @TempDir
    Path folder;

    @Test
    void everyHandleSurvivesOnTheHost() {
        Job.assertSurvivesReloads(offload, "host", offload.device("host"));
    }

    @Test
    void everyHandleSurvivesWhenCopiesAreStaged() {
        TestDriver.decline("DriverQueue.readNow");
        TestDriver.decline("DriverQueue.writeNow");
        Job.assertSurvivesReloads(offload, "test", device, offload.device("test:1"));
    }

    @Test
    void theNewCodeServesTheOldHandles() {
        var counter = program.global("counter", int[].class);
        var shared = device.allocate(int[].class, 2, MemoryKind.SHARED);
        queue.upload(new int[] {8}, counter);
        queue.fill(shared, 5);
        device.resetHeap(new HeapSettings(MIB, HeapSettings.Allocator.BUMP, false));
        Program unseen = device.compile(Checkout.kernel("moving.c"));

        assertThat(backends().reload("test", version("2.0.0")).backend().version())
                .isEqualTo("2.0.0");

        assertThat(queue.download(counter)).containsExactly(8);
        assertThat(queue.download(program.global("constant", int[].class))).containsExactly(9);
        assertThat(queue.download(unseen.global("total", long[].class))).containsExactly(1);
        assertThat(shared.segment().toArray(JAVA_INT)).containsExactly(5, 5);
        assertThat(TestDriver.calls().getLast().version()).isEqualTo("2.0.0");
        assertThat(TestDriver.count("DeviceDriver.init"))
                .as("the unused device stays asleep")
                .isEqualTo(2);
    }

    @Test
    void scatteredBuffersKeepTheirContent() {
        SplittableRandom random = new SplittableRandom(8);
        Map<DeviceBuffer<int[]>, Integer> buffers = new HashMap<>();
        for (int round = 0; round < 3; round++) {
            for (int i = 0; i < 300; i++) {
                var buffer = device.allocate(int[].class, 1 + random.nextInt(1 << random.nextInt(20)));
                buffers.put(buffer, random.nextInt());
                queue.fill(buffer, buffers.get(buffer));
            }
            buffers.keySet().stream()
                    .sorted(Comparator.comparing(buffers::get))
                    .limit(200)
                    .toList()
                    .forEach(buffer -> {
                        buffer.close();
                        buffers.remove(buffer);
                    });
            backends().reload("test");
            buffers.forEach((buffer, value) ->
                    assertThat(Arrays.stream(queue.download(buffer)).distinct()).containsExactly(value));
        }
    }

    @Test
    void withoutAJarTheLastOneIsReadAgainOrElseTheRunningCodeIsKept() throws IOException {
        Path jar = version("2.0.0");
        backends().reload("test", jar);
        Files.move(version("3.0.0"), jar, StandardCopyOption.REPLACE_EXISTING);
        assertThat(backends().reload("test").backend().version()).isEqualTo("3.0.0");
        Files.delete(jar);
        assertThat(backends().reload("test").backend().version()).isEqualTo("3.0.0");
    }

    @Test
    @SuppressWarnings("unchecked")
    void devicesAreMatchedByIdentity() {
        Job job = new Job(device);
        String identity = device.info().identity();
        TestDriver.intercept("Plugin.init", call -> ((List<Object>) call.proceed()).reversed());

        backends().reload("test");

        job.submit();
        job.verify();
        assertThat(offload.device("test:0").info().identity()).isEqualTo(identity);
        assertThat(TestDriver.count("DeviceDriver.init")).isEqualTo(2);
    }

    @Test
    void aBackendWithoutDevicesOrThatIsStoppedCanBeGivenNewCode() {
        backends().stop("test");
        try (var _ = TestDriver.makeUnavailable("no driver")) {
            assertThat(backends().reload("test", version("2.0.0")).backend().state())
                    .isEqualTo(BackendInfo.State.UNAVAILABLE);
        }
        assertThat(backends().reload("test", version("3.0.0")).backend().devices())
                .containsExactly("test:0", "test:1");
        new Job(offload.device("test:1")).verify();
    }

    @Test
    void whatIsNoVersionOfTheBackendIsRefusedBeforeAnythingStops() throws IOException {
        Path text = Files.writeString(folder.resolve("notes.jar"), "no jar");
        assertFails(
                () -> backends().reload("test", Checkout.jar("bundles/host")),
                ErrorCode.INVALID_ARGUMENT,
                "holds backend host");
        assertFails(() -> backends().reload("test", text), ErrorCode.INVALID_ARGUMENT, "is not a backend");
        assertFails(() -> backends().reload("test", folder.resolve("absent.jar")), ErrorCode.NOT_FOUND, "absent.jar");
        assertFails(() -> backends().reload("other"), ErrorCode.NOT_FOUND, "no backend other");
        assertThat(TestDriver.count("Plugin.deinit")).isZero();
    }

    @Test
    void theOldCodeComesBackIfTheNewDoesNotResolve() {
        assertRolledBack(changed("Require-Bundle", "absent.bundle"), "absent.bundle");
    }

    @Test
    void theOldCodeComesBackIfTheNewCannotBeInstalled() {
        assertRolledBack(changed("Bundle-Version", "not a version"), "update the bundle");
    }

    @Test
    void theOldCodeComesBackIfTheNewHasNoMemoryManager() {
        assertRolledBack(changed("Service-Component", "absent.xml"), "memory manager did not start");
    }

    @Test
    @SuppressWarnings("unchecked")
    void theOldCodeComesBackIfTheNewLacksADevice() {
        inVersion2("Plugin.init", call -> ((List<Object>) call.proceed()).subList(0, 1));
        assertRolledBack(version("2.0.0"), "lacks test:1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Plugin.init",
                "DeviceDriver.init",
                "DeviceDriver.allocate",
                "DeviceDriver.register",
                "DeviceDriver.load",
                "DriverProgram.kernel",
                "DeviceDriver.createQueue",
                "DriverQueue.mark",
                "DriverQueue.writeNow"
            })
    void theOldCodeComesBackIfTheNewFails(String name) {
        inVersion2(name, call -> {
            throw new DeviceLostException("broken on purpose");
        });
        assertRolledBack(version("2.0.0"), "broken on purpose");
    }

    @Test
    void theOldCodeComesBackIfTheNewThrowsAnError() {
        inVersion2("DeviceDriver.allocate", call -> {
            throw new AssertionError("broken on purpose");
        });
        assertRolledBack(version("2.0.0"), "broken on purpose");
    }

    @Test
    void aForcedReloadThatFailsNamesWhatItRevoked() {
        device.allocate(1001).keepInPlace();
        ReloadOptions options = FORCE.withJar(changed("Require-Bundle", "absent.bundle"));
        assertFails(
                () -> backends().reload("test", options),
                ErrorCode.BACKEND_FAILURE,
                "with all its data but",
                "1001 bytes");
    }

    @Test
    void aVariableThatStartsWithAnAddressIsNeverGivenTheOldOne() {
        Kernel read = device.compile(KernelSource.text("relocated.c", """
        #include <offload.h>
        OFFLOAD_GLOBAL int table[2] = {1, 2};
        OFFLOAD_GLOBAL int *second = &table[1];
        OFFLOAD_KERNEL(read, __global long *out) { *out = second - table; }
        """)).kernel("read");
        var out = device.allocate(long[].class, 1);
        assertFails(() -> backends().reload("test"), ErrorCode.BUSY, "the content of second", "holds an address");

        assertThat(backends().reload("test", FORCE).revoked()).hasSize(1);

        queue.run(read, ONE, out);
        assertThat(queue.download(out)).containsExactly(1);
    }

    @Test
    void ifNoCodeComesBackTheHandlesAreRevokedAndAStartMendsIt() {
        var buffer = queue.upload(new int[] {1});
        device.allocate(int[].class, 1, MemoryKind.PINNED);
        try (var _ = TestDriver.fail("DeviceDriver.allocate", new OutOfDeviceMemoryException("full"))) {
            assertFails(
                    () -> backends().reload("test"),
                    ErrorCode.DEVICE_REMOVED,
                    "cannot take the data",
                    "could not come back");
        }
        assertFails(() -> queue.download(buffer), ErrorCode.DEVICE_REMOVED);
        backends().start("test");
        new Job(offload.device("test")).verify();
    }

    @Test
    void aFailedSaveOrTeardownLosesNothing() {
        Job job = new Job(device);
        try (var _ = TestDriver.fail("DriverQueue.readNow", new IllegalStateException("unreadable"))) {
            assertFails(() -> backends().reload("test"), ErrorCode.BACKEND_FAILURE, "unreadable");
        }
        job.verify();
        try (var _ = TestDriver.fail("Plugin.deinit", new IllegalStateException("untidy"))) {
            assertThat(backends().reload("test", version("2.0.0")).backend().version())
                    .isEqualTo("2.0.0");
        }
        job.verify();
    }

    @Test
    void workThatDoesNotEndCallsItOff() {
        Job job = new Job(device);
        try (Hold _ = new Hold(queue)) {
            assertFails(
                    () -> backends().reload("test", ReloadOptions.DEFAULT.withTimeout(Duration.ofMillis(50))),
                    ErrorCode.BUSY,
                    "kernel hold of application");
            job.submit();
            job.verify();
        }
        queue.finish();
        assertThat(TestDriver.count("Plugin.deinit")).isZero();
    }

    @Test
    void duringThePauseCallsWaitAndClosesDoNot() throws Exception {
        var buffer = device.allocate(8 * MIB);
        DeviceQueue idle = device.newQueue();
        Program other = device.compile(Checkout.example("saxpy.c"));
        Future<ReloadReport> reload;
        Future<DeviceBuffer<int[]>> upload;
        try (Hold _ = new Hold(queue)) {
            reload = blocked(() -> backends().reload("test"), thread -> {});
            eventually(() -> info().detail().contains("waiting for its work"));
            assertThat(info().state()).isEqualTo(BackendInfo.State.RELOADING);
            assertFails(() -> backends().reload("test"), ErrorCode.BUSY, "already being reloaded");
            Future<?> interrupted = blocked(device::newQueue, Thread::interrupt);
            assertThatThrownBy(interrupted::get).hasMessageContaining("interrupted");
            upload = blocked(() -> queue.upload(new int[] {4}), thread -> {});
            buffer.close();
            idle.close();
            other.close();
        }
        reload.get();

        assertThat(queue.download(upload.get())).containsExactly(4);
        device.trim();
        assertThat(device.memory().reservedBytes()).isLessThan(8 * MIB);
        assertThat(TestDriver.count("DeviceDriver.createQueue") - TestDriver.count("DriverQueue.destroy"))
                .isOne();
        assertThat(TestDriver.count("DeviceDriver.load") - TestDriver.count("DriverProgram.unload"))
                .isOne();
    }

    @Test
    void aStopOrAnInterruptCallsItOff() throws Exception {
        Future<?> stop;
        try (Hold _ = new Hold(queue)) {
            Future<?> interrupted = blocked(() -> backends().reload("test"), Thread::interrupt);
            assertThatThrownBy(interrupted::get).hasMessageContaining("interrupted");
            Future<?> reload = blocked(() -> backends().reload("test"), thread -> {});
            eventually(() -> info().detail().contains("waiting for its work"));
            stop = CompletableFuture.runAsync(() -> backends().stop("test"));
            assertThatThrownBy(reload::get).hasMessageContaining("stopped meanwhile");
        }
        stop.get();
        assertThat(info().state()).isEqualTo(BackendInfo.State.STOPPED);
    }

    @Test
    void whatCannotMoveIsNamedAndForceRevokesExactlyThat() {
        Job job = new Job(device);
        var addressed = device.allocate(1001);
        addressed.slice(1, 1).address();
        var marked = device.allocate(1002);
        marked.keepInPlace();
        var shared = device.allocate(byte[].class, 1003, MemoryKind.SHARED);
        MemorySegment view = shared.segment();
        var counter = program.global("counter", int[].class);
        queue.fill(counter, 3);
        counter.address();
        try (var closed = device.allocate(1004)) {
            closed.address();
        }
        Launch bound = program.kernel("poke").bind(ONE, 0, 1, marked);

        assertFails(
                () -> backends().reload("test"),
                ErrorCode.BUSY,
                "of application/1 on test:0",
                "1001 bytes",
                "1002 bytes",
                "1003 bytes",
                "variable counter");
        queue.run(bound);
        assertThat(backends().reload("test", FORCE).revoked()).hasSize(4);

        for (var revoked : List.of(addressed, marked, shared, counter)) {
            assertFails(() -> queue.download(revoked), ErrorCode.DEVICE_REMOVED, "forced reload");
            revoked.close();
        }
        assertFails(() -> queue.launch(bound), ErrorCode.DEVICE_REMOVED, "forced reload");
        assertThatThrownBy(() -> view.get(JAVA_BYTE, 0)).isInstanceOf(IllegalStateException.class);
        assertThat(queue.download(program.global("counter", int[].class))).containsExactly(3);
        job.verify();
        assertThat(backends().reload("test").revoked()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(HeapSettings.Allocator.class)
    void aHeapMovesUntilAKernelHasAllocatedOnIt(HeapSettings.Allocator allocator) {
        device.resetHeap(new HeapSettings(64 * MIB, allocator, true));
        Program moving = device.compile(Checkout.kernel("moving.c"));
        Launch add = moving.kernel("add_through_heap").bind(ONE, 10);
        assertThat(backends().reload("test").bytesMoved()).isLessThan(MIB);
        queue.run(add);

        assertFails(
                () -> backends().reload("test"),
                ErrorCode.BUSY,
                "the device heap of application/1",
                64 * MIB + " bytes");
        backends().reload("test", FORCE);

        assertFails(() -> queue.run(add), ErrorCode.DEVICE_REMOVED, "resetHeap");
        device.resetHeap();
        queue.run(add);
        assertThat(queue.download(moving.global("total", long[].class))).containsExactly(21);
    }

    @Test
    void aLostDeviceStartsAfreshWhileItsSiblingKeepsItsData() {
        Job sibling = new Job(offload.device("test:1"));
        var buffer = device.allocate(int[].class, 1, MemoryKind.SHARED);
        MemorySegment view = buffer.segment();
        try (var _ = TestDriver.fail("DriverQueue.fill", new DeviceLostException("it fell off the bus"))) {
            assertFails(() -> queue.fill(buffer, 1), ErrorCode.DEVICE_LOST);
        }

        assertThat(backends().reload("test").revoked())
                .singleElement()
                .asString()
                .contains("test:0", "fell off the bus");

        assertFails(() -> queue.download(buffer), ErrorCode.DEVICE_LOST);
        assertThatThrownBy(() -> view.get(JAVA_INT, 0)).isInstanceOf(IllegalStateException.class);
        buffer.close();
        program.close();
        queue.close();
        sibling.verify();
        new Job(offload.device("test:0")).verify();
    }

    private void assertRolledBack(Path jar, String why) {
        Job job = new Job(device);
        job.submit();
        String version = info().version();

        assertFails(() -> backends().reload("test", jar), ErrorCode.BACKEND_FAILURE, why, "the old code is back");

        assertThat(info().version()).isEqualTo(version);
        assertThat(info().state()).isEqualTo(BackendInfo.State.ACTIVE);
        job.verify();
        job.submit();
        job.verify();
    }

    private void inVersion2(String name, Interceptor interceptor) {
        TestDriver.intercept(
                name,
                call -> TestDriver.calls().getLast().version().equals("2.0.0")
                        ? interceptor.intercept(call)
                        : call.proceed());
    }

    private Path version(String version) {
        return changed("Bundle-Version", version);
    }

    private Path changed(String header, String value) {
        return Jars.with(Checkout.jar("distribution/test-backend"), header, value, folder);
    }

    private Backends backends() {
        return offload.backends();
    }

    private BackendInfo info() {
        return backends().list().stream()
                .filter(backend -> backend.name().equals("test"))
                .findFirst()
                .orElseThrow();
    }
}
