package org.offload4j.host;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.offload4j.Grid;

/**
 * The device's threads. Each busy queue has a leader, which runs its operations; helpers, one for each other core, join
 * in on long kernels. A leader can finish a kernel alone, so no queue's progress depends on another's.
 */
final class Workers {
    /** How long a thread stays awake for more work: enough for a caller to wake up and submit it. */
    static final long LINGER_NANOS = 500_000;

    /** What C code expects on Linux. */
    static final long STACK_BYTES = 8 << 20;

    private static final int PARTS_PER_CORE = 32;
    private static final long IDLE_SECONDS = 10;

    private final int cores;
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final ThreadPoolExecutor leaders;
    private final ThreadPoolExecutor helpers;

    Workers(int cores) {
        this.cores = cores;
        leaders = new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                task -> newThread("queue", task));
        int count = Math.max(1, cores - 1);
        // When all helpers are busy, a few more requests are as good as many.
        helpers = new ThreadPoolExecutor(
                count,
                count,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(16 * count),
                task -> newThread("helper", task),
                new ThreadPoolExecutor.DiscardPolicy());
        helpers.allowCoreThreadTimeOut(true);
    }

    void lead(Runnable queue) {
        leaders.execute(queue);
    }

    /** Runs a kernel to its end on the calling thread and, if it is worth it, on the helpers. */
    void run(HostKernel kernel, Grid grid, long[] arguments, LaunchFrame frame) {
        long parts = cores == 1 ? 1 : Math.min(grid.size(), (long) cores * PARTS_PER_CORE);
        frame.set(grid, parts, arguments);
        long start = System.nanoTime();
        long done = 0;
        if (parts == 1 || kernel.isLikelyShort(grid)) {
            // The first part tests the guess, since other arguments can make the same grid take long.
            frame.lead(kernel, 0, 1);
            done = 1;
            if (parts > 1 && (System.nanoTime() - start) * parts < 4 * HostKernel.SHORT_NANOS) {
                frame.lead(kernel, 1, parts);
                done = parts;
            }
        }
        if (done < parts) {
            SharedRun run = new SharedRun(kernel, frame, done, parts, cores);
            long asking = System.nanoTime();
            for (long helper = 1; helper < Math.min(cores, parts - done); helper++) {
                helpers.execute(() -> help(run));
            }
            start += System.nanoTime() - asking;
            run.work();
            run.awaitHelpers();
        }
        kernel.observe(grid, System.nanoTime() - start);
    }

    /** A helper that sleeps between two kernels is often woken on a core that is busy, and then misses the second. */
    private void help(SharedRun run) {
        run.work();
        long start = System.nanoTime();
        while (helpers.getQueue().isEmpty() && System.nanoTime() - start < LINGER_NANOS) {
            Thread.yield();
        }
    }

    /** Ends the threads, and waits until they have gone. There is no work left. */
    void shutDown() {
        leaders.shutdown();
        helpers.shutdown();
        boolean interrupted = false;
        for (Thread thread : threads) {
            while (thread.isAlive()) {
                try {
                    thread.join();
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** The thread inherits nothing from the client that happens to start it, whose class loader it would pin. */
    private Thread newThread(String role, Runnable task) {
        threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
        Thread thread = Thread.ofPlatform()
                .daemon()
                .name("offload4j-host-" + role)
                .priority(Thread.NORM_PRIORITY)
                .stackSize(STACK_BYTES)
                .inheritInheritableThreadLocals(false)
                .unstarted(task);
        thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
        threads.add(thread);
        return thread;
    }
}
