package org.offload4j.runtime.concurrent;

/** Spreads threads over a fixed number of stripes by their ids, which needs no {@link ThreadLocal}. */
public final class Stripes {
    /** A power of two, at least twice the number of cores up to a limit. */
    public static final int COUNT =
            Math.clamp(Integer.highestOneBit(Runtime.getRuntime().availableProcessors()) * 4L, 16, 256);

    private Stripes() {}

    /** The calling thread's stripe, which never changes. */
    public static int current() {
        return (int) Thread.currentThread().threadId() & (COUNT - 1);
    }
}
