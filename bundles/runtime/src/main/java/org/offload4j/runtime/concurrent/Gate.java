package org.offload4j.runtime.concurrent;

import static org.offload4j.ErrorCode.CLOSED;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Lets calls in unless it is paused or closed, and tells when the last has left. Closing is for good.
 *
 * <p>Each stripe is one word with a count and the two flags, so a single atomic add decides between entering and
 * closing: a caller that did not see a flag is counted, and whoever set it will see that count.
 */
public class Gate {
    private static final long PAUSED = 1L << 61;
    private static final long CLOSED = 1L << 62;
    private static final int SPACING = 16; // 128 bytes, since neighbouring cache lines are fetched in pairs

    private static final VarHandle WORD = MethodHandles.arrayElementVarHandle(long[].class);

    private final long[] words = new long[(Stripes.COUNT + 2) * SPACING];

    /** Enters, or returns false if the gate is paused or closed. The same thread must {@link #exit}. */
    public final boolean tryEnter() {
        return tryEnterBelow(PAUSED);
    }

    /** For the one who has paused the gate, so that whoever closes it waits for that one too. */
    public final boolean tryEnterPaused() {
        return tryEnterBelow(CLOSED);
    }

    private boolean tryEnterBelow(long flag) {
        int index = indexOf(Stripes.current());
        // Looking first keeps refused callers from disturbing the count for ever.
        if ((long) WORD.getVolatile(words, index) >= flag) {
            return false;
        }
        if (add(index, 1) < flag) {
            assert LockRank.countGates(1);
            return true;
        }
        add(index, -1);
        return false;
    }

    public final void exit() {
        add(indexOf(Stripes.current()), -1);
        assert LockRank.countGates(-1);
    }

    public void pause() {
        updateAll(PAUSED, 0);
    }

    public void resume() {
        updateAll(0, PAUSED);
    }

    public void close() {
        updateAll(CLOSED, 0);
    }

    /** Whether the gate is paused or closed, and no one is inside. */
    public final boolean isDrained() {
        for (int stripe = 0; stripe < Stripes.COUNT; stripe++) {
            long word = (long) WORD.getVolatile(words, indexOf(stripe));
            if (word < PAUSED || word % PAUSED != 0) {
                return false;
            }
        }
        return true;
    }

    /** It allocates nothing, so a full Java heap cannot leave the gate paused. */
    private void updateAll(long set, long clear) {
        for (int stripe = 0; stripe < Stripes.COUNT; stripe++) {
            long word;
            do {
                word = (long) WORD.getVolatile(words, indexOf(stripe));
            } while (!WORD.compareAndSet(words, indexOf(stripe), word, (word | set) & ~clear));
        }
    }

    private long add(int index, long change) {
        return (long) WORD.getAndAdd(words, index, change);
    }

    private static int indexOf(int stripe) {
        return (stripe + 1) * SPACING;
    }
}
