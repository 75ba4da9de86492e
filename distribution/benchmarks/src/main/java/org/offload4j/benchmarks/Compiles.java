package org.offload4j.benchmarks;

import org.offload4j.KernelSource;
import org.openjdk.jmh.annotations.Benchmark;

/** Compiling, loading and unloading saxpy. */
public class Compiles {
    private static KernelSource saxpy() {
        return KernelSource.file(Host.checkout().resolve("distribution/examples/kernels/saxpy.c"));
    }

    @Benchmark
    public void cached(Host host) {
        host.device.compile(saxpy()).close();
    }

    @Benchmark
    public void uncached(Host host) {
        host.device.compile(saxpy().define("UNSEEN", System.nanoTime())).close();
    }
}
