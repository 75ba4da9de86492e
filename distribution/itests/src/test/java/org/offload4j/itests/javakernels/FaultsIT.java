package org.offload4j.itests.javakernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.KernelFaultException;
import org.offload4j.OffloadGridKernel;
import org.offload4j.OffloadKernel;
import org.offload4j.Work;

/** A kernel throws what the JVM throws, at the same line, and harms nothing. */
class FaultsIT extends OnEveryDevice {
    private static final Grid GRID = Grid.of(64);

    /** Each is thrown only once, because HotSpot drops the message and the line of an exception that it throws often. */
    private static final Map<String, Throwable> ON_JVM = new HashMap<>();

    static final class Own extends IllegalStateException {
        private static final long serialVersionUID = 1;

        Own(String message) {
            super(message);
        }
    }

    static final class Failing {
        private Failing() {}

        @OffloadKernel
        static void fill(int n, int stride, int offset, int[] out) {
            Work.forEach(n, i -> out[i * stride + offset] = 1);
        }

        @OffloadKernel
        static void steps(int from, int to, int[] out) {
            Work.forEach(1, i -> {
                for (int k = from; k <= to; k += 2) {
                    out[k - from]++;
                }
            });
        }

        @OffloadKernel
        static void pick(int which, int zero, int[] out) {
            Work.forEach(64, i -> {
                if (i == 37) {
                    out[0] = outer(which, zero, i);
                }
            });
        }

        private static int outer(int which, int zero, int i) {
            return which < 0 ? 0 : inner(which, zero, i) + 1;
        }

        @SuppressWarnings("UseCorrectAssertInTests")
        private static int inner(int which, int zero, int i) {
            int[] own = new int[3];
            switch (which) {
                case 0 -> own[0] = i / zero;
                case 1 -> own[0] = (int) (5L % zero);
                case 2 -> own[i] = 1;
                case 3 -> own[0] = Language.PRIMES[-i];
                case 4 -> own[0] = Math.floorMod(i, zero);
                case 5 -> own[0] = Math.addExact(i, Integer.MAX_VALUE);
                case 6 ->
                    throw new IllegalArgumentException(
                            "é \"100%\" ??/ of " + i + ": " + 0.1f * i + (char) (i + 28) + (i > 0));
                case 7 -> throw new UnsupportedOperationException();
                case 8 -> throw new Own("at " + ((long) i << 40) + " and " + i / 8.0);
                case 9 -> {
                    assert i < 0 : i;
                }
                case 10 -> Arrays.fill(own, 0, i, 1);
                case 11 -> throw new IndexOutOfBoundsException(i);
                default -> {
                    assert zero > 0;
                }
            }
            return own[0];
        }

        @OffloadKernel
        static void afterSum(int[] x, int[] total) {
            Work.sum(64, i -> x[i], total);
            if (total[0] != 0) {
                throw new ArithmeticException("the total is " + total[0]);
            }
        }

        @OffloadGridKernel
        static void beforeBarrier(int[] order, int[] out) {
            int[] tile = Work.shared(int[].class, 32);
            for (int round = 0; round < 3; round++) {
                tile[order[Work.globalId(0)] * round] = round;
                Work.barrier();
                out[Work.globalId(0)] = Work.blockSum(tile[0]);
            }
        }

        @OffloadGridKernel
        static void leavesEarly(int n, int[] out) {
            int all = Work.blockSum(1);
            if (Work.globalId(0) < n) {
                out[Work.globalId(0)] = Work.blockMax(all);
            }
        }
    }

    @ParameterizedTest
    @MethodSource(DEVICES)
    void throwsWhatTheJvmThrows(String device) {
        try (var kernels = Compiled.on(device, Failing.class)) {
            for (int which = 0; which <= 12; which++) {
                assertSameFailure(kernels, "pick", GRID, which, 0, new int[1]);
            }
            assertSameFailure(kernels, "fill", GRID, 5001, 1, 0, new int[5000]);
            assertSameFailure(kernels, "fill", GRID, 10, 1, -1, new int[10]);
            assertSameFailure(kernels, "fill", GRID, 1, 1, 0, new int[0]);
            // The first and the last index are in range, because the last wraps around.
            assertSameFailure(kernels, "fill", GRID, 3, Integer.MIN_VALUE, 0, new int[1]);
            assertSameFailure(kernels, "steps", GRID, Integer.MAX_VALUE - 2, Integer.MAX_VALUE, new int[3]);
            assertSameFailure(kernels, "afterSum", GRID, new int[63], new int[1]);
            assertSameFailure(kernels, "afterSum", GRID, IntStream.range(0, 64).toArray(), new int[1]);
            int[] order = new int[64];
            order[40] = 16;
            assertSameFailure(kernels, "beforeBarrier", GRID.withBlock(32), order, new int[64]);
            assertSameFailure(kernels, "leavesEarly", GRID.withBlock(32), 63, new int[64]);
            kernels.assertSameAsJvm("leavesEarly", GRID.withBlock(32), 32, new int[64]);
            kernels.assertSameAsJvm("fill", GRID, 10, -1, 9, new int[10]);
        }
    }

    @ParameterizedTest
    @MethodSource(DEVICES)
    void staysInsideASliceAndStopsLaterKernels(String device) {
        try (var kernels = Compiled.on(device, Failing.class)) {
            DeviceQueue queue = kernels.queue();
            Kernel fill = kernels.program().kernel("fill");
            var whole = queue.upload(new int[30]);

            queue.launch(fill, GRID, 20, 1, 0, whole.slice(10, 10));
            var later = queue.launch(fill, GRID, 30, 1, 0, whole);

            assertThatThrownBy(queue::finish)
                    .isInstanceOf(KernelFaultException.class)
                    .hasMessageContaining("out of bounds for length 10");
            assertThatThrownBy(later::await).hasMessageContaining("did not run");
            assertThat(queue.download(whole.slice(0, 10))).containsOnly(0);
            assertThat(queue.download(whole.slice(20, 10))).containsOnly(0);
            // On the host, the runs after the first few use the caller's thread.
            for (int i = 0; i < 20; i++) {
                queue.run(fill, GRID, 30, 1, 0, whole);
                assertThatThrownBy(() -> queue.run(fill, GRID, 31, 1, 0, whole))
                        .hasCauseInstanceOf(ArrayIndexOutOfBoundsException.class);
            }
        }
    }

    private static void assertSameFailure(Compiled kernels, String name, Grid grid, Object... arguments) {
        Throwable expected = ON_JVM.computeIfAbsent(
                name + Arrays.deepToString(arguments),
                _ -> catchThrowableOfType(ThrownOnJvm.class, () -> kernels.onJvm(name, grid, arguments))
                        .getCause());
        int line = Stream.of(expected.getStackTrace())
                .filter(frame -> "FaultsIT.java".equals(frame.getFileName()))
                .findFirst()
                .orElseThrow()
                .getLineNumber();
        // An image that was built ahead has no class loader.
        boolean isUnknown =
                expected instanceof Own && kernels.queue().device().id().startsWith("amdgpu");

        assertThatThrownBy(() -> kernels.onDevice(name, grid, arguments))
                .isInstanceOf(KernelFaultException.class)
                .hasMessageStartingWith("kernel " + name + " stopped on")
                .hasMessageEndingWith(expected + " at FaultsIT.java:" + line)
                .cause()
                .hasToString((isUnknown ? "java.lang.RuntimeException: " : "") + expected);
    }
}
