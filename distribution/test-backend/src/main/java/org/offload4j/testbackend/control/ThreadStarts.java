package org.offload4j.testbackend.control;

import java.util.function.Consumer;

/**
 * Where a test's rewritten bundles report each thread that they are about to start. It is in this package because bundles
 * and tests share the class path's copy of it.
 */
public final class ThreadStarts {
    private static volatile Consumer<Thread> observer = thread -> {};

    private ThreadStarts() {}

    /** Shows each thread to an observer, which can throw as {@link Thread#start} would. */
    public static TestDriver.Interception intercept(Consumer<Thread> next) {
        observer = next;
        return () -> observer = thread -> {};
    }

    /** Called by the rewritten code. */
    public static void before(Thread thread) {
        observer.accept(thread);
    }
}
