package org.offload4j.opencl;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Sleeps in the driver for a queue's waiters, who could not be interrupted there. On a CPU device, each of their polls
 * would take a core from the kernel.
 */
final class Waker {
    private final OpenCl cl;
    private final ThreadPoolExecutor thread =
            new ThreadPoolExecutor(0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Waker::newThread);
    private final AtomicBoolean busy = new AtomicBoolean();

    Waker(OpenCl cl) {
        this.cl = cl;
    }

    /** Returns false if its thread cannot start, or is busy, since its present wait may be for a later operation. */
    boolean wake(Thread waiter, long event) {
        Runnable wait = () -> await(waiter, event);
        if (busy.get() || (int) cl.raw(ClFunction.clRetainEvent, event) != 0) {
            return false;
        }
        busy.set(true);
        try {
            thread.execute(wait);
            return true;
        } catch (Throwable noThread) {
            // The executor has queued the task before it tried to start the thread.
            thread.remove(wait);
            busy.set(false);
            cl.raw(ClFunction.clReleaseEvent, event);
            return false;
        }
    }

    /** A failure shows at the waiter's next poll. */
    private void await(Thread waiter, long event) {
        try (Arena arena = Arena.ofConfined()) {
            cl.raw(
                    ClFunction.clWaitForEvents,
                    1,
                    arena.allocateFrom(JAVA_LONG, event).address());
        } finally {
            busy.set(false);
            LockSupport.unpark(waiter);
            cl.raw(ClFunction.clReleaseEvent, event);
        }
    }

    /** The queue is idle, so this returns at once. The thread is then out of the driver. */
    void close() {
        // A task is left only if the executor could not replace its thread. It still has an event to release.
        thread.shutdownNow().forEach(Runnable::run);
        thread.close();
    }

    private static Thread newThread(Runnable task) {
        Thread made = Thread.ofPlatform()
                .daemon()
                .name("offload4j-opencl-waker")
                .inheritInheritableThreadLocals(false)
                .unstarted(task);
        made.setContextClassLoader(ClassLoader.getSystemClassLoader());
        return made;
    }
}
