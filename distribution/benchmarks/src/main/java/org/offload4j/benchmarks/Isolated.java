package org.offload4j.benchmarks;

import java.util.List;
import java.util.stream.DoubleStream;
import org.offload4j.DeviceLostException;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.KernelSource;
import org.offload4j.Launch;
import org.offload4j.Offload;

/** The host backend in a child process, beside the same in this one. */
public final class Isolated {
    private static final String OPTION = "-Doffload4j.host.isolated=on";
    private static final int CRASHES = 7;

    private Isolated() {}

    static List<Comparison> comparisons() {
        Ours launch = new Ours(Launches.class, "launchAndFinish");
        return List.of(
                besideItself("saxpy, 16 Mi floats", new Ours(Throughput.class, "saxpy"), 1.05),
                besideItself("copy 64 MiB in", new Ours(Throughput.class, "copyIn"), 1.05),
                besideItself("copy 64 MiB out", new Ours(Throughput.class, "copyOut"), 1.05),
                besideItself("allocate and free", new Ours(Allocations.class, "allocateAndFree"), 1.05),
                new Comparison("isolated, launch and finish", launch.withOption(OPTION), "PoCL", Peer.pocl(), 0.25),
                besideItself("256 pipelined launches", new Ours(Launches.class, "pipelined"), 2),
                new Comparison(
                        "isolated, recovery",
                        new Fresh(Isolated.class, List.of("recover")),
                        "cold start",
                        new Fresh(Isolated.class, List.of("start")),
                        1.5));
    }

    private static Comparison besideItself(String work, Ours ours, double target) {
        return new Comparison("isolated, " + work, ours.withOption(OPTION), "in process", ours, target);
    }

    /** Prints the time from opening the runtime, or from launching a kernel that crashes, to the result of one that does not. */
    public static void main(String[] mode) {
        boolean recover = mode[0].equals("recover");
        System.setProperty("offload4j.host.isolated", Boolean.toString(recover));
        long start = System.nanoTime();
        try (Offload offload = Offload.open()) {
            stamp(offload, 0).run();
            double[] times = {System.nanoTime() - start};
            if (recover) {
                times = DoubleStream.generate(() -> recover(offload))
                        .limit(CRASHES)
                        .toArray();
            }
            System.out.println(Contender.median(times));
        }
    }

    private static double recover(Offload offload) {
        Runnable crash = stamp(offload, 1L << 50);
        long start = System.nanoTime();
        try {
            crash.run();
            throw new IllegalStateException("the kernel did not crash");
        } catch (DeviceLostException expected) {
            stamp(offload, 0).run();
            return (double) (System.nanoTime() - start);
        }
    }

    private static Runnable stamp(Offload offload, long at) {
        DeviceQueue queue = offload.device("host").newQueue();
        String source = "#include <offload.h>\nOFFLOAD_KERNEL(stamp, long at, __global int *x) { x[at] = 1; }";
        Launch launch = queue.device()
                .compile(KernelSource.text("stamp.c", source))
                .kernel("stamp")
                .bind(Grid.of(1), at, queue.upload(new int[1]));
        return () -> queue.run(launch);
    }
}
