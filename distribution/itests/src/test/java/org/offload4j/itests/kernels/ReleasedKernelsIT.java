package org.offload4j.itests.kernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.HeapSettings;
import org.offload4j.KernelSource;
import org.offload4j.Offload;
import org.offload4j.Program;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;
import org.offload4j.itests.support.StandIn;
import org.offload4j.itests.support.Vendor;

/** What was written for a release of offload.h, or built with it, still works. */
class ReleasedKernelsIT {
    private static final String RELEASES = "org.offload4j.itests.support.Checkout#releases";
    private static final int NODES = 8192;

    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource(RELEASES)
    void itsImagesLoadAndShareTheHeapWithNewOnes(Path release) throws IOException {
        Command.assumeInstalled("clang-22");
        assumeTrue(System.getProperty("os.arch").equals("amd64"), "the recorded code is for x86-64");
        Command.succeed(folder, "cc -shared -o host", release.resolve("chains-host.s"), "-lm");
        Files.write(folder.resolve("cuda"), unescape(release.resolve("chains-cuda.txt")));
        Path source = Checkout.example("chains.c");
        try (var _ = new StandIn(Vendor.CUDA);
                Offload offload = Offload.open()) {
            for (String backend : List.of("host", "cuda")) {
                Device device = offload.device(backend);
                // Room for two rounds, so that the later ones need what the other build has freed.
                device.resetHeap(new HeapSettings(2 * 16 * NODES, HeapSettings.Allocator.REUSING, false));
                List<Program> builds = List.of(device.load(folder.resolve(backend)), device.compile(source));
                for (int round = 0; round < 6; round++) {
                    buildAndFree(device.newQueue(), builds.get(round % 2), builds.get(1 - round % 2));
                }
            }
        }
    }

    @ParameterizedTest
    @MethodSource(RELEASES)
    void itsContainerOfSeveralImagesIsListedAndRuns(Path release) throws IOException {
        Files.write(folder.resolve("saxpy.bin"), unescape(release.resolve("saxpy-container.txt")));
        Command result = Command.offload(
                folder,
                "--stand-ins",
                "-c",
                "inspect saxpy.bin; run saxpy.bin saxpy 3 2 1,2,3 10,20,30 --device cuda:0");
        assertThat(result.out())
                .as(result.err())
                .containsSubsequence("sm_80 PTX", "saxpy(long n, float a,", "sm_90 PTX", "y = [12.0, 24.0, 36.0]");
    }

    /** The bytes that were recorded as text, with octal escapes. */
    private static byte[] unescape(Path file) throws IOException {
        return Files.readString(file).translateEscapes().getBytes(StandardCharsets.ISO_8859_1);
    }

    private static void buildAndFree(DeviceQueue queue, Program builder, Program other) {
        DeviceBuffer<long[]> keys =
                queue.upload(LongStream.range(0, NODES).map(i -> i / 2).toArray());
        DeviceBuffer<long[]> buckets = queue.upload(new long[1001]);
        DeviceBuffer<int[]> counts = queue.upload(new int[NODES]);
        queue.launch(builder.kernel("insert"), Grid.of(NODES), NODES, keys, 1001, buckets);
        queue.launch(other.kernel("count"), Grid.of(NODES), NODES, keys, 1001, buckets, counts);
        queue.launch(other.kernel("clear"), Grid.of(1001), 1001, buckets);
        assertThat(queue.download(counts)).containsOnly(2);
    }

    @Test
    void aSourceKeepsTheNamesThatTheHeaderHasGainedSince() throws IOException {
        Command.assumeInstalled("ld.lld-22");
        Files.writeString(folder.resolve("own.h"), "static inline float rsqrt(float x) { return -x; }\n");
        KernelSource source = KernelSource.file(Files.writeString(folder.resolve("k.c"), """
            #define max(a, b) 100
            #define bits 2
            #include <offload.h>
            #include "own.h"
            #include <assert.h>
            static const float FLT_EPSILON = 0.5f;
            static float min(float a, float b) { return a * b; }
            OFFLOAD_KERNEL(k, float *x) { x[0] = min(x[0], bits + 1) + max(1, 2) + rsqrt(4) + FLT_EPSILON + rsqrtf(x[1]); }
            """));
        try (Offload offload = Offload.open()) {
            DeviceQueue queue = offload.device("host").newQueue();
            DeviceBuffer<float[]> x = queue.upload(new float[] {2, 16});
            queue.run(queue.device().compile(source).kernel("k"), Grid.of(1), x);
            assertThat(queue.download(x)).containsExactly(6 + 100 - 4 + 0.5f + 0.25f, 16);
            KernelSource unseen = KernelSource.text("pasted.c", """
                #include <offload.h>
                #define SINGLE(name) name##f
                static float SINGLE(rsqrt)(float x) { return x; }
                OFFLOAD_KERNEL(k, float *x) { x[0] = rsqrtf(x[1]); }
                """);
            queue.run(queue.device().compile(unseen).kernel("k"), Grid.of(1), x);
            assertThat(queue.download(x)).containsExactly(16, 16);
            assertThat(offload.images().compile(source, List.of("sm_80", "gfx942")))
                    .isNotEmpty();
        }
    }
}
