package org.offload4j.benchmarks;

import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** What a Java program would do without us. */
@State(Scope.Thread)
public class ParallelStreams {
    private final float[][] options = arrays(4, JavaKernels.FLOATS);
    private final float[][] bodies = arrays(7, JavaKernels.BODIES);
    private final float[][] tiny = arrays(2, JavaKernels.TINY);

    private static float[][] arrays(int count, int length) {
        return IntStream.range(0, count)
                .mapToObj(seed -> JavaWork.numbers(length, seed))
                .toArray(float[][]::new);
    }

    @Benchmark
    public void blackScholes() {
        float[] prices = options[0];
        float[] strikes = options[1];
        float[] years = options[2];
        float[] calls = options[3];
        IntStream.range(0, calls.length)
                .parallel()
                .forEach(i -> calls[i] = JavaWork.call(prices[i], strikes[i], years[i]));
    }

    @Benchmark
    public void bodies() {
        float[][] all = bodies;
        IntStream.range(0, JavaKernels.BODIES)
                .parallel()
                .forEach(i -> JavaWork.accelerate(i, all[0], all[1], all[2], all[3], all[4], all[5], all[6]));
    }

    @Benchmark
    public void tiny() {
        float[] from = tiny[0];
        float[] to = tiny[1];
        IntStream.range(0, JavaKernels.TINY).parallel().forEach(i -> to[i] = from[i] * from[i]);
    }
}
