package org.offload4j.launcher;

import org.jspecify.annotations.Nullable;

/**
 * Starts or stops a container on a thread of its own. Felix's threads inherit from the one that starts them. From this
 * one they become daemons that pin no class loader of the caller's, and an interrupt of the caller cannot stop the work
 * half way.
 */
final class ContainerThread {
    private static final ScopedValue<Boolean> CURRENT = ScopedValue.newInstance();

    interface Work {
        void run() throws Exception;
    }

    private final Runnable task;
    private final Thread thread;
    private volatile @Nullable Throwable failure;

    ContainerThread(String name, Work work) {
        task = () -> {
            try {
                ScopedValue.where(CURRENT, true).call(() -> {
                    work.run();
                    return true;
                });
            } catch (Throwable e) {
                failure = e;
            }
        };
        thread = unstarted(name, task);
    }

    /** Whether this thread starts or stops a container, and so runs bundles' code while an open or a close waits. */
    static boolean isCurrent() {
        return CURRENT.isBound();
    }

    /** Does the work and throws what it threw. */
    void runAndWait() throws Throwable {
        thread.start();
        awaitEnd();
    }

    /** As {@link #runAndWait}, but if no thread can be started, the caller's does the work. */
    void runEvenWithoutThread() throws Throwable {
        try {
            thread.start();
        } catch (OutOfMemoryError noThread) {
            task.run();
        }
        awaitEnd();
    }

    private void awaitEnd() throws Throwable {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        Throwable thrown = failure;
        if (thrown != null) {
            throw thrown;
        }
    }

    /** Makes a daemon that inherits nothing from its maker. */
    static Thread unstarted(String name, Runnable task) {
        Thread made = Thread.ofPlatform()
                .daemon()
                .name(name)
                .inheritInheritableThreadLocals(false)
                .unstarted(task);
        made.setContextClassLoader(ContainerThread.class.getClassLoader());
        return made;
    }
}
