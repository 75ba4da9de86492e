package org.offload4j.benchmarks;

import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.offload4j.Device;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Offload;

/** Measures the pause of a reload of the host backend, which has a program and a queue, and prints it. */
final class Reloads {
    private static final int RELOADS = 7;

    private Reloads() {}

    static List<Comparison> comparisons() {
        Fresh coldStart = fresh("open");
        long gibibyte = 1L << 30;
        return List.of(
                new Comparison("reload, no data", fresh("pause", 0, 0), "cold start", coldStart, 0.1),
                new Comparison("reload, no data, a process's first", fresh("first"), "cold start", coldStart, 0.1),
                new Comparison(
                        "reload, added by 1 GiB",
                        fresh("added", 1, gibibyte),
                        "C, out and back",
                        Peer.loop("round-trip", gibibyte / Float.BYTES),
                        1.5),
                new Comparison(
                        "reload, 100 thousand buffers of 4 KiB",
                        fresh("pause", 100_000, 4096),
                        "1 thousand",
                        fresh("pause", 1_000, 4096),
                        100),
                new Comparison(
                        "reload, added by 100 thousand of 4 KiB",
                        fresh("added", 100_000, 4096),
                        "10 thousand",
                        fresh("added", 10_000, 4096),
                        Double.NaN));
    }

    private static Fresh fresh(Object... arguments) {
        return new Fresh(
                Reloads.class, Stream.of(arguments).map(Object::toString).toList());
    }

    public static void main(String[] arguments) {
        long start = System.nanoTime();
        try (Offload offload = Offload.open()) {
            long opening = System.nanoTime() - start;
            Device device = offload.device("host");
            DeviceQueue queue = device.newQueue();
            queue.run(
                    device.compile(Host.folder().resolve("src/main/c/kernels.c"))
                            .kernel("empty"),
                    Grid.of(1));
            System.out.println(
                    switch (arguments[0]) {
                        case "open" -> (double) opening;
                        case "first" -> pause(offload);
                        default -> {
                            double empty = usualPause(offload);
                            for (long count = Long.parseLong(arguments[1]); count > 0; count--) {
                                queue.fill(device.allocate(Long.parseLong(arguments[2])), 1);
                            }
                            queue.finish();
                            yield usualPause(offload) - (arguments[0].equals("added") ? empty : 0);
                        }
                    });
        }
    }

    private static double usualPause(Offload offload) {
        return Contender.median(
                DoubleStream.generate(() -> pause(offload)).limit(RELOADS).toArray());
    }

    private static double pause(Offload offload) {
        return (double) offload.backends().reload("host").pause().toNanos();
    }
}
