package org.offload4j.benchmarks;

import java.util.ArrayDeque;
import java.util.Deque;
import org.offload4j.DeviceBuffer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Allocating and freeing. */
public class Allocations {
    private static final int SMALL = 256;

    /** A size to allocate. */
    @State(Scope.Thread)
    public static class Size {
        @Param("4096")
        public long bytes;
    }

    /** Buffers that stay open meanwhile. */
    @State(Scope.Thread)
    public static class Live {
        @Param("10000")
        public int count;

        final Deque<DeviceBuffer<?>> buffers = new ArrayDeque<>();

        @Setup
        public void allocate(Host host) {
            for (int i = 0; i < count; i++) {
                buffers.add(host.device.allocate(SMALL));
            }
        }
    }

    @Benchmark
    public Object allocateAndFree(Host host, Size size) {
        try (var buffer = host.device.allocate(size.bytes)) {
            return buffer;
        }
    }

    @Benchmark
    public Object amongLive(Host host, Live live) {
        try (var buffer = host.device.allocate(SMALL)) {
            return buffer;
        }
    }

    @Benchmark
    public void replaceOldest(Host host, Live live) {
        live.buffers.remove().close();
        live.buffers.add(host.device.allocate(SMALL));
    }
}
