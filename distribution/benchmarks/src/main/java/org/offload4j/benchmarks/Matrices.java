package org.offload4j.benchmarks;

import java.util.Arrays;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Launch;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The tiled matrix product of the examples, which is mostly barriers. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class Matrices {
    static final int SIZE = 512;

    private DeviceQueue queue;
    private Launch product;

    @Setup
    public void bind(Host host) {
        queue = host.device.newQueue();
        float[] halves = new float[SIZE * SIZE];
        Arrays.fill(halves, 0.5f);
        product = host.device
                .compile(Host.checkout().resolve("distribution/examples/kernels/matmul.c"))
                .kernel("matmul")
                .bind(
                        Grid.of(SIZE, SIZE).withBlock(16, 16),
                        SIZE,
                        SIZE,
                        SIZE,
                        queue.upload(halves),
                        queue.upload(halves),
                        queue.upload(halves));
    }

    @Benchmark
    public void multiply() {
        queue.run(product);
    }
}
