package org.offload4j.benchmarks;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Event;
import org.offload4j.Grid;
import org.offload4j.Launch;
import org.offload4j.MemoryKind;
import org.offload4j.Offload;
import org.offload4j.Program;

/** Measures the time for each of many queues or scopes, and prints it. It should not depend on how many there are. */
final class Growth {
    /** A cost that grows with the square of the number gives 10. */
    private static final double LINEAR = 2;

    private static final long WARM_UP_NANOS = 3_000_000_000L;
    private static final int SAMPLES = 5;

    private enum Work {
        QUEUES,
        WAITING_QUEUES,
        NESTED_SCOPES
    }

    private Growth() {}

    static List<Comparison> comparisons() {
        return List.of(
                tenfold("queues with one kernel", Work.QUEUES, 800),
                tenfold("waiting queues", Work.WAITING_QUEUES, 150),
                tenfold("nested scopes, close", Work.NESTED_SCOPES, 500));
    }

    private static Comparison tenfold(String name, Work work, int few) {
        return new Comparison(
                "growth, " + 10 * few + " " + name, fresh(work, 10 * few), few + " of them", fresh(work, few), LINEAR);
    }

    private static Fresh fresh(Work work, int count) {
        return new Fresh(Growth.class, List.of(work.name(), Integer.toString(count)));
    }

    public static void main(String[] arguments) {
        Work work = Work.valueOf(arguments[0]);
        int count = Integer.parseInt(arguments[1]);
        try (Offload offload = Offload.open()) {
            for (long start = System.nanoTime(); System.nanoTime() - start < WARM_UP_NANOS; ) {
                sample(offload, work, count);
            }
            System.out.println(Contender.median(DoubleStream.generate(() -> sample(offload, work, count))
                    .limit(SAMPLES)
                    .toArray()));
        }
    }

    private static double sample(Offload offload, Work work, int count) {
        try (Offload scope = offload.newScope()) {
            long nanos = switch (work) {
                case QUEUES -> new Queues(scope).runOnEach(count);
                case WAITING_QUEUES -> new Queues(scope).waitOnEach(count);
                case NESTED_SCOPES -> closeNested(scope, count);
            };
            return (double) nanos / count;
        }
    }

    private static long closeNested(Offload scope, int count) {
        Offload outermost = scope.newScope();
        Offload innermost = outermost;
        for (int i = 1; i < count; i++) {
            innermost = innermost.newScope();
        }
        long start = System.nanoTime();
        outermost.close();
        return System.nanoTime() - start;
    }

    /** New host queues that share one kernel and one buffer, and stay open until their scope closes. */
    private static final class Queues {
        private final Device device;
        private final Program program;
        private final DeviceBuffer<int[]> flag;
        private final Launch touch;

        Queues(Offload scope) {
            device = scope.device("host");
            program = device.compile(Host.folder().resolve("src/main/c/growth.c"));
            flag = device.allocate(int[].class, 1, MemoryKind.SHARED);
            touch = program.kernel("touch").bind(Grid.of(1), flag);
        }

        long runOnEach(int count) {
            long start = System.nanoTime();
            for (int i = 0; i < count; i++) {
                device.newQueue().run(touch);
            }
            return System.nanoTime() - start;
        }

        /** All the queues wait for one event at the same time, and then each runs the kernel. */
        long waitOnEach(int count) {
            flag.segment().set(JAVA_INT, 0, 0);
            Event held = device.newQueue().launch(program.kernel("hold"), Grid.of(1), flag);
            List<Event> ends = new ArrayList<>();
            long start = System.nanoTime();
            for (int i = 0; i < count; i++) {
                DeviceQueue queue = device.newQueue();
                queue.waitFor(held);
                ends.add(queue.launch(touch));
            }
            flag.segment().set(JAVA_INT, 0, 1);
            ends.forEach(Event::await);
            return System.nanoTime() - start;
        }
    }
}
