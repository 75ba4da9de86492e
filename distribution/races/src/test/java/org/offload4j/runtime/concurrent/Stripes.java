package org.offload4j.runtime.concurrent;

/**
 * Hides the runtime's class of this name. Lincheck replays a scenario with new threads, whose ids would put them on other
 * stripes each time. Here a thread's stripe is in its name.
 */
public final class Stripes {
    public static final int COUNT = 2;

    private Stripes() {}

    public static int current() {
        return Thread.currentThread().getName().equals("1") ? 1 : 0;
    }
}
