package org.offload4j.runtime.queue;

import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** The names of a queue's unfinished kernels, to tell which one does not end. Launching one kernel again adds nothing. */
final class RunningKernels {
    private static final class Run {
        String kernel = "";
        long last;
    }

    private final Timeline timeline;
    private final Queue<Run> earlier = new ConcurrentLinkedQueue<>();
    private Run latest = new Run();

    RunningKernels(Timeline timeline) {
        this.timeline = timeline;
    }

    /** Under the queue's lock, for the operation that is being submitted. */
    void add(String kernel) {
        if (!latest.kernel.equals(kernel)) {
            if (!timeline.hasPassed(latest.last)) {
                while (!earlier.isEmpty() && timeline.hasPassed(earlier.element().last)) {
                    earlier.remove();
                }
                earlier.add(latest);
                latest = new Run();
            }
            latest.kernel = kernel;
        }
        latest.last = timeline.nextNumber();
    }

    /** Takes no lock, since the kernel may be running under it. */
    Optional<String> oldest() {
        return Stream.concat(earlier.stream(), Stream.of(latest))
                .filter(run -> !timeline.hasPassed(run.last))
                .map(run -> run.kernel)
                .findFirst();
    }
}
