package org.offload4j.runtime.concurrent;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The order of the runtime's locks. A thread may wait for a lock only if all that it holds come earlier in this list. The
 * monitors of the {@code osgi} package come before all of them. The holder of any other lock takes none of these.
 *
 * <p>Code states a rank with {@code assert}, so tests check the order and production pays nothing.
 */
public enum LockRank {
    SCOPE,
    RUNTIME,
    HEAP_PREPARATION,
    TRACK,
    /** Entering waits during a reload, which in turn waits for those inside. So entries must not nest. */
    GATE,
    RELOAD,
    SWEEPER,
    TIMELINE,
    FAULT_WATCH,
    PROGRAM,
    HEAP,
    ALLOCATION,
    DEFERRED_CLEANUPS,
    ACCOUNT,
    LEDGER,
    EVICTION,
    BLOCK_HEAP;

    // The values have only the JDK's types, so that a thread keeps none of our classes alive.
    private static final ThreadLocal<List<Map.Entry<String, WeakReference<Object>>>> TAKEN =
            ThreadLocal.withInitial(ArrayList::new);
    private static final ThreadLocal<int[]> GATES = ThreadLocal.withInitial(() -> new int[1]);

    /** Throws if this thread may not wait for a monitor or a {@link RankedLock} of this rank. Otherwise notes it. */
    public boolean allows(Object lock) {
        if (isInsideGate()) {
            checkAfter(GATE);
        }
        TAKEN.get().removeIf(entry -> !isHeld(entry.getValue().get()));
        TAKEN.get().stream()
                .filter(entry -> entry.getValue().get() != lock)
                .forEach(entry -> checkAfter(valueOf(entry.getKey())));
        return this == GATE || note(lock);
    }

    /** Notes a lock that was taken without waiting, which is safe in any order. */
    boolean note(Object lock) {
        TAKEN.get()
                .removeIf(entry -> entry.getValue().get() == lock
                        || !isHeld(entry.getValue().get()));
        return TAKEN.get().add(Map.entry(name(), new WeakReference<>(lock)));
    }

    static boolean countGates(int change) {
        return (GATES.get()[0] += change) >= 0;
    }

    /** Known only while assertions are on. */
    public static boolean isInsideGate() {
        return GATES.get()[0] > 0;
    }

    private void checkAfter(LockRank held) {
        if (compareTo(held) <= 0) {
            throw new AssertionError("lock order: " + this + " is taken while " + held + " is held");
        }
    }

    private static boolean isHeld(@Nullable Object lock) {
        return lock instanceof RankedLock ranked
                ? ranked.isHeldByCurrentThread()
                : lock != null && Thread.holdsLock(lock);
    }
}
