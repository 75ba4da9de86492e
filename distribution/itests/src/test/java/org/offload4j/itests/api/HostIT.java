package org.offload4j.itests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.offload4j.itests.api.WithTestBackend.assertFails;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.Device;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.KernelSource;
import org.offload4j.Launch;
import org.offload4j.Offload;
import org.offload4j.Program;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;

class HostIT {
    private final Offload offload = Offload.open();
    private final Device host = offload.device("host");
    private final DeviceQueue queue = host.newQueue();

    @TempDir
    Path folder;

    @AfterEach
    void close() {
        offload.close();
    }

    private static long mappedImages() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains("offload4j-image"))
                .count();
    }

    private Path build(String compiler, Path source, String flag) {
        Path image = folder.resolve("image.so");
        String include = "-I" + Checkout.file("device-rtl/include");
        assertThat(Command.run(
                        compiler,
                        "-O2",
                        "-Wall",
                        "-Wextra",
                        "-shared",
                        "-fPIC",
                        flag,
                        include,
                        source.toString(),
                        "-o",
                        image.toString()))
                .isEqualTo(new Command(0, "", ""));
        return image;
    }

    @Test
    void aKernelRunsOnAllCoresAtOnce() {
        int cores = host.info().computeUnits();
        var arrived = queue.upload(new int[1]);
        queue.run(host.compile(Checkout.kernel("api.c")).kernel("meet"), Grid.of(cores), cores, arrived);
        assertThat(queue.download(arrived)).containsExactly(Runtime.getRuntime().availableProcessors());
    }

    @Test
    void onlyARunOfAKernelSeenToBeShortUsesTheCallersThread() throws IOException {
        long caller = Long.parseLong(
                Path.of("/proc/thread-self").toRealPath().getFileName().toString());
        var id = host.allocate(long[].class, 1);
        Launch launch =
                host.compile(Checkout.kernel("api.c")).kernel("thread_id").bind(Grid.of(1), id);
        queue.run(launch);
        assertThat(queue.download(id)).doesNotContain(caller);

        WithTestBackend.eventually(() -> {
            for (int i = 0; i < 100; i++) {
                queue.run(launch);
            }
            return queue.download(id)[0] == caller;
        });
        queue.launch(launch);
        assertThat(queue.download(id)).doesNotContain(caller);
    }

    @Test
    void aGlobalMayHaveTheNameOfALibraryFunction() {
        Program program = host.compile(KernelSource.text(
                "k.c", "#include <offload.h>\nOFFLOAD_GLOBAL int step = 2;\nOFFLOAD_GRID_KERNEL(k) { step *= 3; }"));
        queue.run(program.kernel("k"), Grid.of(1));
        assertThat(queue.download(program.global("step", int[].class))).containsExactly(6);
    }

    @Test
    void aKernelHasALargeStackOnAnyThread() throws Exception {
        String source =
                "#include <offload.h>\nOFFLOAD_KERNEL(k, int i, char *out) { volatile char a[4 << 20]; a[i] = 7; *out = a[i]; }";
        var out = host.allocate(1);
        Launch launch =
                host.compile(KernelSource.text("k.c", source)).kernel("k").bind(Grid.of(1), 0, out);
        Thread.ofPlatform()
                .stackSize(256 << 10)
                .start(() -> IntStream.range(0, 5000).forEach(i -> queue.run(launch)))
                .join();
        assertThat(queue.download(out)).containsExactly(7);
    }

    @Test
    void closingAProgramUnmapsItsImage() throws IOException {
        long before = mappedImages();
        try (Program program = host.compile(Checkout.kernel("api.c"))) {
            queue.run(program.kernel("thread_id"), Grid.of(1), host.allocate(long[].class, 1));
            assertThat(mappedImages()).isGreaterThan(before);
        }
        assertThat(mappedImages()).isEqualTo(before);
    }

    @Test
    void anImageThatUsedOpenMpThreadsCanBeUnloadedAndLoadedAgain() throws IOException {
        Path image = build("cc", Checkout.kernel("openmp.c"), "-fopenmp");
        for (int round = 0; round < 5; round++) {
            try (Program program = host.load(image)) {
                var count = queue.upload(new int[1]);
                queue.launch(program.kernel("count_threads"), Grid.of(1), count);
                assertThat(queue.download(count)).containsExactly(3);
            }
            assertThat(Files.readString(Path.of("/proc/self/maps"))).containsPattern("libg?omp");
        }
    }

    @Test
    void anImageFromClangWorksToo() {
        Command.assumeInstalled("clang-22");
        Kernel saxpy =
                host.load(build("clang-22", Checkout.kernel("api.c"), "-g")).kernel("saxpy");
        var y = queue.upload(new float[] {10, 20});
        queue.run(saxpy, Grid.of(2), 2, 2, queue.upload(new float[] {1, 2}), y);
        assertThat(queue.download(y)).containsExactly(12, 24);
    }

    @Test
    void anImageThatNeedsAMissingFunctionIsRefusedAtLoad() throws IOException {
        Path source = Files.writeString(
                folder.resolve("k.c"), "#include <offload.h>\nvoid nowhere(void);\nOFFLOAD_KERNEL(k) { nowhere(); }\n");
        Path image = build("cc", source, "-g");
        assertFails(() -> host.load(image), ErrorCode.INVALID_IMAGE, "undefined symbol: nowhere");
    }

    @Test
    void deviceMemoryIsNotTheCallers() {
        boolean[] array = {true, false};
        var buffer = queue.upload(array);
        array[0] = false;
        queue.fill(buffer.slice(1, 1), true).await();
        assertThat(array).containsExactly(false, false);
        assertThat(queue.download(buffer)).containsExactly(true, true);
    }

    @Test
    void anIdleRuntimeHasOnlySleepingThreads() {
        var buffer = host.allocate(64 << 20);
        queue.fill(buffer, 1);
        buffer.close();
        queue.finish();
        var threads = java.lang.management.ManagementFactory.getThreadMXBean();
        LongSupplier cpuTime = () -> Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().matches("(offload4j|ForkJoinPool|Felix|SCR).*"))
                .mapToLong(thread -> threads.getThreadCpuTime(thread.threadId()))
                .sum();
        assertThat(cpuTime.getAsLong()).isPositive();
        WithTestBackend.eventually(() -> {
            long before = cpuTime.getAsLong();
            LockSupport.parkNanos(300_000_000);
            return cpuTime.getAsLong() == before;
        });
    }
}
