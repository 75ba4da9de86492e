package org.offload4j.runtime.concurrent;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Starts the runtime's threads, which inherit nothing that could keep a client's class loader alive. */
public final class Daemons {
    private Daemons() {}

    public static void startVirtual(String name, Runnable task) {
        start(Thread.ofVirtual(), name, task);
    }

    /** Runs a task on a virtual thread of its own. The future is a copy, so cancelling it cannot keep the task from running. */
    public static <T> CompletableFuture<T> supplyVirtual(String name, Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, work -> startVirtual(name, work))
                .copy();
    }

    public static Thread startPlatform(String name, Runnable task) {
        return start(Thread.ofPlatform().daemon(), name, task);
    }

    /** A thread that is surely not the caller's, to ask a segment about. */
    public static Thread neverStarted() {
        return Thread.ofVirtual().inheritInheritableThreadLocals(false).unstarted(() -> {});
    }

    private static Thread start(Thread.Builder builder, String name, Runnable task) {
        Thread thread = builder.name(name).inheritInheritableThreadLocals(false).unstarted(task);
        thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
        thread.start();
        return thread;
    }
}
