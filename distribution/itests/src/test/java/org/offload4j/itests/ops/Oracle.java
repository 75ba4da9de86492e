package org.offload4j.itests.ops;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.ops.Ops;

/** Runs every operation for one type and length, and compares with plain Java. Each buffer is a slice between guards. */
public final class Oracle {
    private static final int GUARD = 3;

    private final DeviceQueue queue;
    private final Ops ops;
    private final Numbers type;
    private final Random random = new Random(18);
    private final List<DeviceBuffer<Object>> wholes = new ArrayList<>();

    public Oracle(DeviceQueue queue, Ops ops, Numbers type) {
        this.queue = queue;
        this.ops = ops;
        this.type = type;
    }

    public void checkAll(int n) {
        sums(n);
        extremes(type.awkward(random, n));
        extremes(type.exact(random, n));
        compaction(n);
        sorting(n);
        topK(1, n, Math.min(n, 5));
        checkGuards();
    }

    public void checkMatrices() {
        for (int[] shape :
                new int[][] {{0, 3, 2}, {2, 3, 0}, {1, 1, 1}, {9, 1, 300}, {1, 9, 37}, {67, 5, 19}, {3, 70, 270}}) {
            product(shape[0], shape[1], shape[2]);
        }
        topK(0, 4, 2);
        topK(7, 200, 3);
        topK(2, 33, 33);
        checkGuards();
    }

    private void sums(int n) {
        List<Number> x = type.exact(random, n);
        List<Number> y = type.exact(random, n);
        long sum = 0;
        long dot = 0;
        List<Number> prefixes = new ArrayList<>(List.of(type.of(0)));
        for (int i = 0; i < n; i++) {
            sum += x.get(i).longValue();
            dot += x.get(i).longValue() * y.get(i).longValue();
            prefixes.add(type.of(sum));
        }
        Numbers wide = type.isReal() ? Numbers.DOUBLE : Numbers.LONG;
        var onDevice = upload(type, x);
        var out = upload(type, y);
        var result = zeros(type, 1);
        assertThat(ops.sum(onDevice)).isEqualTo(wide.of(sum));
        assertThat(ops.dot(onDevice, out)).isEqualTo(wide.of(dot));
        ops.dot(onDevice, out, result);
        expect("dot", result, List.of(type.of(dot)));
        if (type.isReal()) {
            ops.axpby(2, onDevice, -3, out);
            expect(
                    "axpby",
                    out,
                    IntStream.range(0, n)
                            .mapToObj(i -> type.of(
                                    2 * x.get(i).doubleValue() + -3 * y.get(i).doubleValue()))
                            .toList());
        }
        ops.prefixSum(onDevice, out);
        expect("prefixSum", out, prefixes.subList(1, n + 1));
        ops.exclusivePrefixSum(onDevice, onDevice.slice(0, n));
        expect("exclusivePrefixSum", onDevice, prefixes.subList(0, n));
    }

    private void extremes(List<Number> x) {
        Comparator<Number> nanFirst = Comparator.comparing(value -> !Double.isNaN(value.doubleValue()));
        Number min = x.stream().min(nanFirst.thenComparing(Numbers::compare)).orElse(type.of(Double.POSITIVE_INFINITY));
        Number max = x.stream().max(Numbers::compare).orElse(type.of(Double.NEGATIVE_INFINITY));
        var onDevice = upload(type, x);
        assertThat(ops.min(onDevice)).isEqualTo(min);
        assertThat(ops.max(onDevice)).isEqualTo(max);
        assertThat(ops.argMin(onDevice)).isEqualTo(x.indexOf(min));
        assertThat(ops.argMax(onDevice)).isEqualTo(x.indexOf(max));
    }

    private void compaction(int n) {
        List<Number> x = type.awkward(random, n);
        int[] keep = random.ints(n, 0, 3).map(flag -> flag << 20).toArray();
        boolean[] flags = new boolean[n];
        List<Number> kept = new ArrayList<>();
        for (int i = 0; i < n; i++) {
            flags[i] = keep[i] != 0;
            if (flags[i]) {
                kept.add(x.get(i));
            }
        }
        for (Object mask : List.of(keep, flags)) {
            var out = zeros(type, n);
            assertThat(ops.compact(upload(type, x), queue.upload(mask), out)).isEqualTo(kept.size());
            expect(
                    "compact",
                    out,
                    Stream.concat(kept.stream(), Stream.generate(() -> type.of(0)))
                            .limit(n)
                            .toList());
        }
    }

    private void sorting(int n) {
        List<Number> x = type.awkward(random, n);
        List<Integer> order = IntStream.range(0, n)
                .boxed()
                .sorted(Comparator.comparing(x::get, Numbers::compare))
                .toList();
        Numbers valueType = n % 2 == 0 ? Numbers.INT : Numbers.DOUBLE;
        var keys = upload(type, x);
        var values = upload(valueType, IntStream.range(0, n).boxed().toList());
        ops.sort(keys, values);
        expect("sorted keys", keys, order.stream().map(x::get).toList());
        expect("sorted values", values, order.stream().map(valueType::of).toList());
    }

    private void topK(int rows, int columns, int k) {
        List<Number> x = type.awkward(random, rows * columns);
        List<Integer> best = IntStream.range(0, rows)
                .boxed()
                .flatMap(row -> IntStream.range(row * columns, (row + 1) * columns)
                        .boxed()
                        .sorted(Comparator.comparing(x::get, (a, b) -> Numbers.compare(b, a)))
                        .limit(k))
                .toList();
        Numbers indexType = rows == 1 ? Numbers.LONG : Numbers.INT;
        var values = zeros(type, rows * k);
        var indices = zeros(indexType, rows * k);
        ops.topK(rows, columns, k, upload(type, x), values, indices);
        expect("top values", values, best.stream().map(x::get).toList());
        expect(
                "top indices",
                indices,
                best.stream().map(at -> indexType.of(at % columns)).toList());
    }

    void product(int m, int n, int k) {
        List<Number> a = type.exact(random, m * k);
        List<Number> b = type.exact(random, k * n);
        var c = upload(type, type.awkward(random, m * n));
        for (boolean transposed : List.of(false, true)) {
            if (transposed) {
                ops.matmulTransposed(m, n, k, upload(type, a), upload(type, b), c);
            } else {
                ops.matmul(m, n, k, upload(type, a), upload(type, b), c);
            }
            expect(
                    "product",
                    c,
                    IntStream.range(0, m * n)
                            .mapToObj(at -> type.of(IntStream.range(0, k)
                                    .mapToLong(i -> a.get(at / n * k + i).longValue()
                                            * b.get(transposed ? at % n * k + i : i * n + at % n)
                                                    .longValue())
                                    .sum()))
                            .toList());
        }
    }

    private DeviceBuffer<Object> zeros(Numbers of, int n) {
        return upload(of, Collections.nCopies(n, 0));
    }

    private DeviceBuffer<Object> upload(Numbers of, List<? extends Number> values) {
        List<Number> guarded = new ArrayList<>(Collections.nCopies(2 * GUARD, 77));
        guarded.addAll(GUARD, values);
        wholes.add(queue.upload(of.array(guarded)));
        return wholes.getLast().slice(GUARD, values.size());
    }

    private void expect(String what, DeviceBuffer<Object> buffer, List<Number> expected) {
        List<Number> actual = Numbers.list(queue.download(buffer));
        int wrong = Arrays.mismatch(actual.toArray(), expected.toArray());
        if (wrong >= 0) {
            assertThat(actual.get(wrong))
                    .as("%s, at %d of %d", what, wrong, actual.size())
                    .isEqualTo(expected.get(wrong));
        }
    }

    private void checkGuards() {
        for (DeviceBuffer<Object> whole : wholes) {
            for (long start : List.of(0L, whole.length() - GUARD)) {
                assertThat(Numbers.list(queue.download(whole.slice(start, GUARD))))
                        .extracting(Number::intValue)
                        .containsOnly(77);
            }
            whole.close();
        }
        wholes.clear();
    }
}
