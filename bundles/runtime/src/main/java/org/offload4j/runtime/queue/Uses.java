package org.offload4j.runtime.queue;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The last operation that uses one resource, on each of any number of timelines. Finding one takes constant time. */
final class Uses {
    /** One timeline's number. Threads that share a kernel or an input have their own queues, and so write to no common word. */
    static final class Use {
        private static final VarHandle WORD = MethodHandles.arrayElementVarHandle(long[].class);

        final Timeline timeline;

        /** The number is in the middle, and the rest is padding. */
        private final long[] cell;

        Use(Timeline timeline, int padding) {
            this.timeline = timeline;
            cell = new long[2 * padding + 1];
        }

        long number() {
            return (long) WORD.getVolatile(cell, cell.length >> 1);
        }

        void setNumber(long number) {
            WORD.setRelease(cell, cell.length >> 1, number);
        }

        boolean hasPassed() {
            return timeline.hasPassed(number());
        }
    }

    private static final int FEW = 8;

    private final Map<Timeline, Use> byTimeline = new ConcurrentHashMap<>();
    private volatile int pruneAt = FEW;
    private @Nullable List<Use> awaited;
    private int passed;

    @Nullable
    Use find(Timeline timeline) {
        return byTimeline.get(timeline);
    }

    List<Use> all() {
        return new ArrayList<>(byTimeline.values());
    }

    /** Forgets destroyed queues whenever the size has doubled, so that a long-lived buffer does not grow with each queue. */
    void add(Use use) {
        if (byTimeline.size() >= pruneAt) {
            byTimeline.keySet().removeIf(Timeline::isDestroyed);
            pruneAt = Math.max(FEW, 2 * byTimeline.size());
        }
        byTimeline.put(use.timeline, use);
    }

    /** For the clean-up of a closed resource. Returns each use once, with one that is not in the map, and then null. */
    @Nullable
    Use nextAwaited(Use extra) {
        if (awaited == null) {
            List<Use> all = all();
            all.add(extra);
            awaited = all;
        }
        return passed < awaited.size() ? awaited.get(passed++) : null;
    }

    /** Whether {@link #nextAwaited} has gone beyond its first answer. */
    boolean hasWaited() {
        return passed > 1;
    }

    /** Takes back the last answer of {@link #nextAwaited}. */
    void awaitAgain() {
        passed--;
    }
}
