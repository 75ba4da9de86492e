package org.offload4j.races;

import org.jetbrains.lincheck.Lincheck;

/** Has Lincheck try the interleavings of some threads, which switch at every shared read and write. */
public final class Race {
    private static final int INTERLEAVINGS = Integer.getInteger("interleavings", 300);

    private Race() {}

    public static void check(Runnable scenario) {
        Lincheck.runConcurrentTest(INTERLEAVINGS, scenario);
    }

    /** Runs each on a thread of its own, and waits for all. */
    public static void together(Runnable... actors) {
        Thread[] threads = new Thread[actors.length];
        for (int i = 0; i < actors.length; i++) {
            threads[i] = new Thread(actors[i], Integer.toString(i));
            threads[i].start();
        }
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
