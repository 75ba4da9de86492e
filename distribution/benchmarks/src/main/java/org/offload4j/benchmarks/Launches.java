package org.offload4j.benchmarks;

import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The cost of launching a kernel that does nothing. Each call makes its grid and checks its arguments anew. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class Launches {
    private DeviceQueue queue;

    @Setup
    public void newQueue(Host host) {
        queue = host.device.newQueue();
    }

    @Benchmark
    public void run(Host host) {
        queue.run(host.empty, Grid.of(1));
    }

    @Benchmark
    public void launchAndFinish(Host host) {
        queue.launch(host.empty, Grid.of(1));
        queue.finish();
    }

    @Benchmark
    public void pipelined(Host host) {
        for (int i = 0; i < 256; i++) {
            queue.launch(host.empty, Grid.of(1));
        }
        queue.finish();
    }
}
