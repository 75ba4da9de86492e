package org.offload4j.benchmarks;

import java.util.Arrays;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.offload4j.examples.Solver;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The peers of {@link Operations} in plain Java. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class PlainOperations {
    @Param("search")
    public String work;

    private Supplier<Object> operation;

    static int[] intKeys() {
        return new Random(1).ints(Operations.KEYS).toArray();
    }

    static float[] floatKeys() {
        Random random = new Random(1);
        float[] keys = new float[Operations.KEYS];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = (float) random.nextGaussian();
        }
        return keys;
    }

    static double[] rightSide() {
        return new Random(1).doubles(Operations.UNKNOWNS).toArray();
    }

    @Setup
    public void open() {
        operation = switch (work) {
            case "sortInts" -> sorting(intKeys(), intKeys(), Arrays::parallelSort);
            case "sortFloats" -> sorting(floatKeys(), floatKeys(), Arrays::parallelSort);
            case "search" -> {
                float[] vectors = JavaWork.numbers(Operations.VECTORS * Operations.DIMENSIONS, 1);
                float[] query = JavaWork.numbers(Operations.DIMENSIONS, 2);
                yield () -> nearest(vectors, query, Operations.NEAREST);
            }
            default -> {
                double[] matrix = Solver.sample(Operations.UNKNOWNS);
                double[] b = rightSide();
                yield () -> solve(matrix, b, Operations.TOLERANCE);
            }
        };
    }

    private static <A> Supplier<Object> sorting(A unsorted, A keys, Consumer<A> sort) {
        return () -> {
            System.arraycopy(unsorted, 0, keys, 0, Operations.KEYS);
            sort.accept(keys);
            return keys;
        };
    }

    @Benchmark
    public Object run() {
        return operation.get();
    }

    private static int[] nearest(float[] vectors, float[] query, int k) {
        float[] scores = new float[vectors.length / query.length];
        IntStream.range(0, scores.length).parallel().forEach(row -> {
            float sum = 0;
            for (int i = 0; i < query.length; i++) {
                sum += vectors[row * query.length + i] * query[i];
            }
            scores[row] = sum;
        });
        PriorityQueue<Integer> best = new PriorityQueue<>(Comparator.comparingDouble(row -> scores[row]));
        for (int row = 0; row < scores.length; row++) {
            if (best.size() < k || scores[row] > scores[best.element()]) {
                best.add(row);
            }
            if (best.size() > k) {
                best.remove();
            }
        }
        return best.stream()
                .sorted(Comparator.comparingDouble(row -> -scores[row]))
                .mapToInt(row -> row)
                .toArray();
    }

    private static double[] solve(double[] matrix, double[] b, double tolerance) {
        int n = b.length;
        double[] x = new double[n];
        double[] r = b.clone();
        double[] p = b.clone();
        double[] q = new double[n];
        double rr = dot(r, r);
        for (int round = 0; round < n && rr > tolerance * tolerance; round++) {
            IntStream.range(0, n).parallel().forEach(row -> {
                double sum = 0;
                for (int i = 0; i < n; i++) {
                    sum += matrix[row * n + i] * p[i];
                }
                q[row] = sum;
            });
            double step = rr / dot(p, q);
            Arrays.parallelSetAll(x, i -> x[i] + step * p[i]);
            Arrays.parallelSetAll(r, i -> r[i] - step * q[i]);
            double before = rr;
            rr = dot(r, r);
            double keep = rr / before;
            Arrays.parallelSetAll(p, i -> r[i] + keep * p[i]);
        }
        return x;
    }

    private static double dot(double[] a, double[] b) {
        return IntStream.range(0, a.length)
                .parallel()
                .mapToDouble(i -> a[i] * b[i])
                .sum();
    }
}
