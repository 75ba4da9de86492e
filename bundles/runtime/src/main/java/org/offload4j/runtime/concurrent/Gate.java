package org.offload4j.runtime.concurrent;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Lets calls in until it is closed, and tells when the last has left.
 *
 * <p>Each stripe is one word with a count and the closed flag, so a single atomic add decides between entering and
 * closing: a caller that did not see the flag is counted, and the closer will see that count.
 */
public final class Gate {
    private static final long CLOSED = 1L << 62;
    private static final int SPACING = 16; // 128 bytes, since neighbouring cache lines are fetched in pairs

    private final AtomicLongArray words = new AtomicLongArray((Stripes.COUNT + 2) * SPACING);

    /** Enters, or returns false if the gate is closed. The same thread must {@link #exit}. */
    public boolean tryEnter() {
        int index = indexOf(Stripes.current());
        // Looking first keeps refused callers from disturbing the count for ever.
        if (words.getPlain(index) >= CLOSED) {
            return false;
        }
        if (words.getAndIncrement(index) < CLOSED) {
            return true;
        }
        words.getAndDecrement(index);
        return false;
    }

    public void exit() {
        words.getAndDecrement(indexOf(Stripes.current()));
    }

    public void close() {
        for (int stripe = 0; stripe < Stripes.COUNT; stripe++) {
            words.getAndUpdate(indexOf(stripe), word -> word | CLOSED);
        }
    }

    /** Whether the gate is closed and no one is inside. */
    public boolean isDrained() {
        for (int stripe = 0; stripe < Stripes.COUNT; stripe++) {
            if (words.get(indexOf(stripe)) != CLOSED) {
                return false;
            }
        }
        return true;
    }

    private static int indexOf(int stripe) {
        return (stripe + 1) * SPACING;
    }
}
