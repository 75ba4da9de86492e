package org.offload4j.runtime.concurrent;

/**
 * Hides the runtime's class of this name. Two stripes leave Lincheck fewer steps to interleave, and its threads' names
 * put them on different ones in every run.
 */
public final class Stripes {
    public static final int COUNT = 2;

    private Stripes() {}

    public static int current() {
        return Thread.currentThread().getName().endsWith("1") ? 1 : 0;
    }
}
