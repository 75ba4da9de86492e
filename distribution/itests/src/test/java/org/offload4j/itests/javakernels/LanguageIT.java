package org.offload4j.itests.javakernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.offload4j.Device;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.KernelSource;
import org.offload4j.OffloadKernel;
import org.offload4j.Parameter;
import org.offload4j.Program;
import org.offload4j.Work;

class LanguageIT extends OnEveryDevice {
    private static final int N = 60;
    private static final Grid GRID = Grid.of(N);

    private final Random random = new Random(17);

    @ParameterizedTest
    @MethodSource(DEVICES)
    void givesWhatTheJvmGives(String device) {
        try (var kernels = Compiled.on(device, Language.class)) {
            byte[] bytes = new byte[N];
            random.nextBytes(bytes);
            short[] shorts = new short[N];
            shorts[1] = Short.MAX_VALUE;
            shorts[2] = -2;
            boolean[] flags = new boolean[N];
            flags[3] = true;
            kernels.assertSameAsJvm(
                    "types",
                    GRID,
                    (byte) -3,
                    (short) -300,
                    '\uffff',
                    true,
                    1L << 40,
                    0.3,
                    bytes,
                    shorts,
                    new char[N],
                    flags,
                    random.longs(N).toArray(),
                    random.doubles(N).toArray());
            kernels.assertSameAsJvm("control", GRID, ints(N), new int[N]);
            kernels.assertSameAsJvm("order", GRID, ints(N));
            for (boolean lit : List.of(true, false)) {
                kernels.assertSameAsJvm(
                        "records",
                        GRID,
                        new Language.Ray(new Language.Vector(1, 2), (byte) 9, lit, 1L << 33),
                        new Language.Vector(0.1f, 0.3f),
                        new float[N]);
            }
            kernels.assertSameAsJvm("ownStores", Grid.of(1), 0, ints(256), ints(256));
            kernels.assertSameAsJvm("counterUsedTwice", GRID, ints(9), new int[N]);
            kernels.assertSameAsJvm("constants", GRID, new int[N]);
            kernels.assertSameAsJvm("arrays", GRID, ints(3), ints(5), new int[N]);
            kernels.assertSameAsJvm("stencil", Grid.of(7, 9), 7, 9, floats(63), floats(63));
            kernels.assertSameAsJvm("stencil", GRID, -7, -9, floats(0), floats(0));
            kernels.assertSameAsJvm("innerLoops", Grid.of(1), 4, floats(154), new float[150], new double[1]);
            kernels.assertSameAsJvm("innerLoops", Grid.of(2), 0, floats(20), new float[20], new double[1]);
            kernels.assertSameAsJvm("centre", GRID, floats(3000), new float[3000], new double[1]);
            kernels.assertSameAsJvm("centre", Grid.of(1), floats(1), new float[1], new double[1]);
            for (int n : new int[] {-1, 0, 33, device.matches("host|opencl") ? 3_000_001 : 9_001}) {
                kernels.assertSameAsJvm("sums", Grid.of(256), n, floats(1), new long[] {1}, new int[] {1});
            }
            kernels.assertSameAsJvm(
                    "atomics", GRID, ints(N), new int[9], new long[] {0, -1, 0, 0}, new float[1], new double[1]);
            kernels.assertSameAsJvm(
                    "blocks", Grid.of(20, 8).withBlock(10, 4), floats(160), new long[160], new int[160]);
            kernels.assertSameAsJvm("tree", Grid.of(8).withBlock(8), new int[1]);
        }
    }

    @Test
    void aKernelShowsItsJavaParametersAndChecksItsArguments() {
        try (var kernels = Compiled.on("host", Language.class)) {
            Kernel stencil = kernels.program().kernel("stencil");
            assertThat(stencil).hasToString("stencil(int rows, int columns, const float *in, float *out)");
            assertThat(kernels.program().kernel("records").parameters())
                    .extracting(Parameter::name)
                    .containsExactly(
                            "ray_from_x", "ray_from_y", "ray_steps", "ray_lit", "ray_id", "step_x", "step_y", "out");
            assertThatThrownBy(() -> kernels.onDevice("stencil", GRID, 1, 1, new int[1], new float[1]))
                    .hasMessageContaining("argument 3 of stencil (const float *in): the buffer holds int[]");
            assertThatThrownBy(() -> stencil.bind(GRID, 1)).hasMessageContaining("takes 4 arguments, but got 1");
        }
    }

    @Test
    void aBoundKernelOfSeveralLaunchesSurvivesAReloadAndIsTimedAsAWhole() {
        Device host = offload.device("host");
        try (Program program = host.compile(Language.class);
                DeviceQueue queue = host.newTimedQueue()) {
            var total = queue.upload(new double[1]);
            var launch = program.kernel("centre")
                    .bind(GRID, queue.upload(new float[] {1, 2, 6}), queue.upload(new float[3]), total);
            var first = queue.launch(launch);
            assertThat(queue.download(total)).containsExactly(9);

            offload.backends().reload("host");

            var second = queue.launch(launch);
            assertThat(queue.download(total)).containsExactly(0);
            assertThat(second.elapsed()).isPositive().isLessThanOrEqualTo(second.elapsedSince(first));
        }
    }

    static final class Tabled {
        static final int[] TABLE = {1};

        private Tabled() {}

        @OffloadKernel
        static void look(int[] out) {
            Work.forEach(1, i -> out[i] = TABLE[i]);
        }
    }

    @Test
    void aTranslationIsCachedUntilATableChanges() {
        KernelSource first = offload.images().translate(Tabled.class);
        assertThat(offload.images().translate(Tabled.class)).isSameAs(first);
        assertThat(first.text().orElseThrow()).containsPattern("#line \\d+ \"LanguageIT.java\"");
        Tabled.TABLE[0] = 2;
        try (var kernels = Compiled.on("host", Tabled.class)) {
            kernels.assertSameAsJvm("look", GRID, new int[1]);
        }
    }

    private int[] ints(int length) {
        return random.ints(length).toArray();
    }

    private float[] floats(int length) {
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            values[i] = random.nextFloat();
        }
        return values;
    }
}
