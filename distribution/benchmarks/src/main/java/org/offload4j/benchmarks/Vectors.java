package org.offload4j.benchmarks;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.KernelSource;
import org.offload4j.Launch;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Loops whose speed depends on the compiler's use of vectors. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class Vectors {
    private static final String REPORTS = "bundles/report/src/main/resources/org/offload4j/report";
    private static final int OPTIONS = 1 << 20;

    /** The matrix fits the cores' own caches, so that the arithmetic decides. */
    private static final int ROWS = 512;

    private static final int DIMENSIONS = 768;

    private DeviceQueue queue;
    private Launch prices;
    private Launch natural;
    private Launch unrolled;

    static List<Comparison> comparisons() {
        List<String> compiler = List.of(
                "cc",
                "-O3",
                "-march=native",
                "-ffast-math",
                "-fopenmp",
                "-I" + Host.checkout().resolve(REPORTS),
                "-I" + Host.checkout().resolve("device-rtl/include"));
        return List.of(
                new Comparison(
                        "vectors: Black-Scholes, 1 Mi floats",
                        new Ours(Vectors.class, "prices"),
                        "C with libmvec",
                        new Peer("prices", compiler, List.of("-lmvec", "-lm"), List.of(Integer.toString(OPTIONS))),
                        1.25),
                new Comparison(
                        "vectors: dot products with fastMath",
                        new Ours(Vectors.class, "natural"),
                        "unrolled by hand",
                        new Ours(Vectors.class, "unrolled"),
                        1.1));
    }

    @Setup
    public void bind(Host host) {
        queue = host.device.newQueue();
        Object[] options = Stream.<Object>concat(
                        Stream.of(OPTIONS, 0.02f, 0.3f),
                        IntStream.range(0, 5).mapToObj(seed -> queue.upload(JavaWork.numbers(OPTIONS, seed))))
                .toArray();
        prices = host.device
                .compile(Host.checkout().resolve(REPORTS).resolve("black_scholes.c"))
                .kernel("black_scholes")
                .bind(Grid.of(OPTIONS), options);

        Path dots = Host.folder().resolve("src/main/c/dots.c");
        Object[] search = {
            ROWS,
            DIMENSIONS,
            queue.upload(JavaWork.numbers(ROWS * DIMENSIONS, 1)),
            queue.upload(JavaWork.numbers(DIMENSIONS, 2)),
            queue.upload(new float[ROWS])
        };
        natural = host.device
                .compile(KernelSource.file(dots).fastMath())
                .kernel("natural")
                .bind(Grid.of(ROWS), search);
        unrolled = host.device.compile(dots).kernel("unrolled").bind(Grid.of(ROWS), search);
    }

    @Benchmark
    public void prices() {
        queue.run(prices);
    }

    @Benchmark
    public void natural() {
        queue.run(natural);
    }

    @Benchmark
    public void unrolled() {
        queue.run(unrolled);
    }
}
