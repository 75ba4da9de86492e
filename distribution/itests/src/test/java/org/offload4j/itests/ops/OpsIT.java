package org.offload4j.itests.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.Device;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.itests.install.Manual;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;
import org.offload4j.ops.Ops;

/** What does not depend on the device. */
class OpsIT {
    private static Offload offload;
    private static Device host;
    private static DeviceQueue queue;
    private static Ops ops;

    @BeforeAll
    static void open() {
        offload = Offload.open();
        host = offload.device("host");
        queue = host.newQueue();
        ops = Ops.on(queue);
    }

    @AfterAll
    static void close() {
        offload.close();
    }

    @Test
    void sumsAreAccurateAndRepeatable() {
        int n = 3_000_001;
        try (var x = host.allocate(float[].class, n);
                var prefixes = host.allocate(float[].class, n)) {
            queue.fill(x, 0.1f);
            assertThat(ops.sum(x).doubleValue()).isCloseTo(n * (double) 0.1f, within(1e-8));
            ops.prefixSum(x, prefixes);
            assertThat(queue.download(prefixes.slice(n - 1, 1))).containsExactly((float) (n * (double) 0.1f));
        }
        try (var x = host.allocate(double[].class, n)) {
            ops.normal(x, 1);
            double expected =
                    Arrays.stream(queue.download(x)).map(each -> each * each).sum();
            assertThat(Stream.generate(() -> ops.dot(x, x).doubleValue())
                            .limit(20)
                            .distinct())
                    .singleElement()
                    .satisfies(dot -> assertThat(dot).isCloseTo(expected, withinPercentage(1e-12)));
        }
    }

    @Test
    void infinitiesAndNansReachOnlyTheSumsThatHoldThem() {
        var x = queue.upload(new double[] {1, Double.POSITIVE_INFINITY, 2, Double.NEGATIVE_INFINITY, 3});
        assertThat(ops.sum(x.slice(0, 3))).isEqualTo(Double.POSITIVE_INFINITY);
        assertThat(ops.sum(x)).isEqualTo(Double.NaN);
        ops.exclusivePrefixSum(x, x);
        assertThat(queue.download(x))
                .containsExactly(0, 1, Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY, Double.NaN);
        ops.axpby(2, queue.upload(new double[5]), 0, x);
        assertThat(queue.download(x)).containsOnly(0);
    }

    @Test
    void sortsAsArraysDoes() {
        float[] values = {Float.intBitsToFloat(0xffc00001), 0f, 3, -0f, Float.NEGATIVE_INFINITY, Float.NaN, -2};
        var x = queue.upload(values);
        ops.sort(x);
        Arrays.sort(values);
        assertThat(queue.download(x)).containsExactly(values);
    }

    /** The first answer is the one that the authors of Philox4x32-10 publish for a counter and a key of zero. */
    @Test
    void randomNumbersFollowPhiloxAndTheirDistributions() {
        var bits = host.allocate(long[].class, 8);
        ops.uniform(bits, 0);
        long[] sequence = queue.download(bits);
        assertThat(sequence).startsWith(0x6627e8d5e169c58dL).doesNotHaveDuplicates();
        ops.uniform(bits, 0, 5);
        assertThat(queue.download(bits)).startsWith(sequence[5], sequence[6]);

        int n = 400_000;
        var floats = host.allocate(float[].class, n);
        var doubles = host.allocate(double[].class, n);
        ops.uniform(doubles, 7);
        assertThat(ops.min(doubles).doubleValue()).isBetween(0.0, 1e-4);
        assertThat(ops.max(doubles).doubleValue()).isStrictlyBetween(0.9999, 1.0);
        assertThat(ops.sum(doubles).doubleValue() / n).isCloseTo(0.5, within(0.002));
        ops.normal(floats, 7);
        ops.normal(doubles, 7);
        double[] normal = queue.download(doubles);
        Map.of(-3, 0.00135, -1, 0.15866, 0, 0.5, 2, 0.97725)
                .forEach((bound, share) -> assertThat(Arrays.stream(normal)
                                        .filter(each -> each < bound)
                                        .count()
                                / (double) n)
                        .isCloseTo(share, within(4 * Math.sqrt(share * (1 - share) / n))));
        float[] narrow = queue.download(floats);
        assertThat(IntStream.range(0, n)
                        .mapToDouble(i -> Math.abs(narrow[i] - normal[i]))
                        .average()
                        .orElseThrow())
                .isLessThan(2e-7);
    }

    @Test
    void resultsStayOnTheDeviceAndEverythingSurvivesAReload() {
        try (Offload scope = offload.newScope()) {
            DeviceQueue own = scope.device("host").newQueue();
            Ops closing = Ops.on(own);
            var x = own.upload(new int[] {Integer.MAX_VALUE, -1, Integer.MAX_VALUE});
            var results = own.upload(new long[3]);
            closing.sum(x, results);
            offload.backends().reload("host");

            closing.argMin(x, results.slice(1, 1));
            closing.compact(x, own.upload(new byte[] {-1, 0, 1}), own.upload(new int[3]), results.slice(2, 1));
            long used = host.memory().liveBytes();
            closing.sort(x);
            closing.max(x, x);
            closing.close();

            assertThat(own.download(results)).containsExactly(2L * Integer.MAX_VALUE - 1, 1, 2);
            assertThat(own.download(x)).containsOnly(Integer.MAX_VALUE);
            assertThat(host.memory().liveBytes()).isEqualTo(used);
            assertThatThrownBy(() -> closing.sum(x)).hasMessage("this Ops is closed");
        }
    }

    @Test
    void refusesWhatDoesNotFitAndNamesIt() {
        var six = queue.upload(new float[] {6, 5, 4, 3, 2, 1});
        var four = queue.upload(new float[4]);
        var ints = queue.upload(new int[4]);
        refuses(() -> ops.sum(host.allocate(3)), "sum: x holds byte, but must hold int, long, float or double");
        refuses(() -> ops.sum(six, ints), "sum: result holds int, but must hold float or double");
        refuses(() -> ops.topK(2, 3, 2, six, four, four), "topK: indices holds float, but must hold int or long");
        refuses(() -> ops.max(six, four.slice(0, 0)), "max: result has 0 elements, but must have at least 1");
        refuses(() -> ops.dot(six, four), "dot: y has 4 elements, but must have 6");
        refuses(() -> ops.normal(ints, 1), "normal: out holds int, but must hold float or double");
        refuses(() -> ops.compact(four, four, six), "compact: keep holds float, but must hold boolean, byte or int");
        refuses(() -> ops.compact(four, ints, four), "compact: x and out overlap");
        refuses(() -> ops.sort(six, ints), "sort: values has 4 elements, but must have 6");
        refuses(() -> ops.sort(six.slice(0, 3), six.slice(2, 3)), "sort: keys and values overlap");
        refuses(
                () -> ops.prefixSum(six.slice(0, 3), six.slice(1, 3)),
                "prefixSum: x and out overlap, but do not start");
        refuses(() -> ops.topK(2, 3, 4, six, four, ints), "topK: k is 4, but must be from 0 to the 3 columns");
        refuses(() -> ops.matmul(2, 2, 3, six, four, four), "matmul: b has 4 elements, but must be 3 by 2");
        refuses(() -> ops.matmul(-2, 2, -3, six, six, four), "matmul: a cannot be -2 by -3");
        refuses(() -> ops.matmul(1L << 32, 0, 1L << 32, six.slice(0, 0), six, four), "matmul: a has 0 elements");
        refuses(() -> ops.matmul(2, 2, 2, four, four, four), "matmul: a and c overlap");
        refuses(() -> ops.sort(six.asReadOnly()), "read-only");
        assertThat(queue.download(six)).containsExactly(6, 5, 4, 3, 2, 1);
    }

    private static void refuses(Runnable call, String message) {
        assertThatThrownBy(call::run)
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        OffloadException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.INVALID_ARGUMENT));
    }

    @Test
    void worksBeyondTwoBillionElements() {
        long n = (1L << 31) + 5;
        assumeTrue(host.info().memoryBytes() > 20L << 30, "it takes 8 GiB");
        try (var x = host.allocate(int[].class, n)) {
            queue.fill(x, 1);
            queue.fill(x.slice(n - 2, 1), 3);
            assertThat(ops.sum(x)).isEqualTo(n + 2);
            assertThat(ops.argMax(x)).isEqualTo(n - 2);
            ops.prefixSum(x, x);
            assertThat(queue.download(x.slice(n - 1, 1))).containsExactly((int) (n + 2));
        } finally {
            queue.finish();
            host.trim();
        }
    }

    @Test
    void theManualsProgramNeedsNoCompilerAndRunsOnTheVectorEngineToo(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("Main.java"), Manual.block("docs/ops.md", "java", "void main"));
        String expected = Manual.block("docs/ops.md", "text", "14.0");
        ProcessBuilder bare = Command.offloadProcess(folder, "java", "Main.java");
        bare.environment()
                .putAll(Map.of("CC", "absent", "OFFLOAD_CACHE", folder.toString(), "OFFLOAD_DEFAULT_DEVICE", "host"));
        assertThat(Command.run(bare)).returns("", Command::err).returns(expected, Command::out);

        ProcessBuilder onCard = Command.offloadProcess(folder, "--stand-ins", "java", "Main.java");
        onCard.environment().put("OFFLOAD_DEFAULT_DEVICE", "ve");
        assertThat(Command.run(onCard).out()).isEqualTo(expected);
    }

    @Test
    void theExamplesGiveTheRightAnswers(@TempDir Path folder) {
        Path sources = Checkout.file("distribution/examples/src/main/java/org/offload4j/examples");
        Map.of("Search.java", "[4711, ", "Solver.java", "[1.000, 1.000, 1.000]")
                .forEach((file, answer) -> assertThat(Command.run(Command.offloadProcess(
                                        folder, "java", sources.resolve(file).toString()))
                                .out())
                        .startsWith(answer));
    }
}
