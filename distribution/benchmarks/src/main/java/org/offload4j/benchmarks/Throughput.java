package org.offload4j.benchmarks;

import java.util.Arrays;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Kernels and copies that are large enough for the runtime's own cost not to show. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class Throughput {
    static final int FLOATS = 16 << 20;
    static final int COMPUTED = 1 << 20;

    private final float[] array = new float[FLOATS];
    private DeviceQueue queue;
    private DeviceBuffer<float[]> x;
    private DeviceBuffer<float[]> y;
    private Kernel saxpy;
    private Kernel compute;

    @Setup
    public void allocate(Host host) {
        queue = host.device.newQueue();
        saxpy = host.program.kernel("saxpy");
        compute = host.program.kernel("compute");
        Arrays.fill(array, 0.25f);
        x = queue.upload(array);
        y = queue.upload(array);
    }

    @Benchmark
    public void saxpy() {
        queue.run(saxpy, Grid.of(FLOATS), FLOATS, 0.5f, x, y);
    }

    @Benchmark
    public void compute() {
        queue.run(compute, Grid.of(COMPUTED), COMPUTED, x, y);
    }

    @Benchmark
    public void copyIn() {
        queue.upload(array, x);
        queue.finish();
    }

    @Benchmark
    public void copyOut() {
        queue.download(x, array);
    }
}
