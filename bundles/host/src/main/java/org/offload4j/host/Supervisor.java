package org.offload4j.host;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Starts and ends a device's threads. Its own thread inspects the pools every millisecond while work waits for a thread,
 * and sleeps otherwise. Starting a thread allocates and can fail, so it is done here, where it can be tried again, and
 * never by a thread that is in the middle of an operation.
 */
final class Supervisor {
    /** What C code expects on Linux. */
    static final long STACK_BYTES = 8 << 20;

    /** How long a thread stays awake for more work: enough for a caller to wake up and submit it. */
    static final long LINGER_NANOS = 500_000;

    /** How long a thread sleeps without work before it ends. */
    static final long IDLE_NANOS = 10_000_000_000L;

    private static final long TICK_NANOS = 1_000_000;
    private static final long LONGEST_RETRY_NANOS = 1_000_000_000;

    /** A set of threads that grows on demand. */
    interface Pool {
        /** Sees to it that waiting work gets a thread, and returns whether any work still waits. */
        boolean inspect(boolean mayStartThreads);
    }

    private final Consumer<Thread> starter;
    private final List<Pool> pools = new ArrayList<>();
    private final List<Thread> threads = new CopyOnWriteArrayList<>();

    private volatile @Nullable Thread own;
    private volatile boolean alerted;
    private volatile boolean asleep;
    private volatile boolean stopped;

    /** The starter is {@link Thread#start}, except in tests. */
    Supervisor(Consumer<Thread> starter) {
        this.starter = starter;
    }

    /** Called before {@link #start}. */
    void add(Pool pool) {
        pools.add(pool);
    }

    /** Starts the supervisor's own thread, unless it runs already. Calls must not overlap. */
    void start() {
        if (own == null) {
            Thread thread = newThread("supervisor", this::supervise);
            starter.accept(thread);
            own = thread;
        }
    }

    /** Starts a thread that must end soon after it is unparked and finds that this {@link #isStopped}. */
    void startThread(Thread thread) {
        threads.removeIf(known -> known.getState() == Thread.State.TERMINATED);
        threads.add(thread);
        try {
            starter.accept(thread);
        } catch (Throwable noThread) {
            threads.remove(thread);
            throw noThread;
        }
    }

    /** The thread inherits nothing from the client that happens to make it, whose class loader it would pin. */
    static Thread newThread(String role, Runnable task) {
        Thread thread = Thread.ofPlatform()
                .daemon()
                .name("offload4j-host-" + role)
                .priority(Thread.NORM_PRIORITY)
                .stackSize(STACK_BYTES)
                .inheritInheritableThreadLocals(false)
                .unstarted(task);
        thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
        return thread;
    }

    /** Asks for an inspection, which comes within a millisecond. */
    void alert() {
        if (!alerted) {
            alerted = true;
            if (asleep) {
                LockSupport.unpark(own);
            }
        }
    }

    boolean isStopped() {
        return stopped;
    }

    /** Ends the threads, and waits until they have gone. There is no work left. */
    void stop() {
        stopped = true;
        Thread supervisor = own;
        if (supervisor != null) {
            // It ends first, so that it starts no other.
            end(supervisor);
        }
        for (Thread thread : threads) {
            end(thread);
        }
    }

    /** Parks for a time at most. An interrupt means nothing to the device's threads, but would keep them from sleeping. */
    static void sleep(long nanos) {
        Thread.interrupted();
        LockSupport.parkNanos(nanos);
    }

    private void supervise() {
        long retryNanos = TICK_NANOS;
        long nextStart = System.nanoTime();
        while (!stopped) {
            // Staying awake for a tick after an alert spares a busy submitter the cost of waking this thread.
            boolean needed = alerted;
            alerted = false;
            try {
                boolean mayStart = System.nanoTime() - nextStart >= 0;
                for (int i = 0; i < pools.size(); i++) {
                    needed |= pools.get(i).inspect(mayStart);
                }
                retryNanos = mayStart ? TICK_NANOS : retryNanos;
            } catch (Throwable noThread) {
                // Each failure costs a warning from the JVM or a full collection, so the attempts become rare.
                retryNanos = Math.min(2 * retryNanos, LONGEST_RETRY_NANOS);
                nextStart = System.nanoTime() + retryNanos;
                needed = true;
            }
            asleep = !needed;
            sleep(needed || alerted || stopped ? TICK_NANOS : Long.MAX_VALUE);
            asleep = false;
        }
    }

    private static void end(Thread thread) {
        LockSupport.unpark(thread);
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
    }
}
