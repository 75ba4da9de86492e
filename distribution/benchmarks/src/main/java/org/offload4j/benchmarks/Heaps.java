package org.offload4j.benchmarks;

import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.HeapSettings;
import org.offload4j.Program;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The device heap, from one work-item. The launch and the reset are timed too, spread over many allocations. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class Heaps {
    private static final int COUNT = 1 << 22;

    @Param("BUMP")
    public HeapSettings.Allocator allocator;

    private DeviceQueue queue;
    private Program program;

    @Setup
    public void load(Host host) {
        host.device.resetHeap(new HeapSettings(512 << 20, allocator, false));
        program = host.device.compile(Host.folder().resolve("src/main/c/heap.c"));
        queue = host.device.newQueue();
    }

    @Benchmark
    @OperationsPerInvocation(COUNT)
    public void bump(Host host) {
        queue.run(program.kernel("take"), Grid.of(1), COUNT);
        host.device.resetHeap();
    }

    @Benchmark
    @OperationsPerInvocation(COUNT)
    public void mallocAndFree() {
        queue.run(program.kernel("pairs"), Grid.of(1), COUNT);
    }
}
