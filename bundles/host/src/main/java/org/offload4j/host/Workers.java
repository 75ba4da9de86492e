package org.offload4j.host;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The threads that run the operations of a device's queues. A queue has a worker only while it has an operation that can
 * start, and briefly after. Queues without a worker stand in line, and a worker gives way to them after each operation.
 *
 * <p>A worker is <em>available</em> while it spins for work or runs an operation that is expected to be brief. Half of the
 * cores at most are spent on available workers, because the threads that submit need the others. If the line does not
 * move for a tick of the {@link Supervisor}, the workers are in long or blocking kernels, and the pool grows by one.
 *
 * <p>A worker allocates nothing, so a full Java heap does not stop it. If it meets an exception all the same, the device
 * has {@linkplain #failure failed}: the workers go on, but skip every operation.
 */
final class Workers implements Supervisor.Pool {
    private static final long SPIN_NANOS = 2_000;

    /** A queue, as its worker sees it. */
    abstract static class Job {
        /** The next in line. The pool's monitor guards it. */
        private @Nullable Job behind;

        /** The next operation, if there is one and it can start. */
        abstract @Nullable Operation next();

        /** Runs the next operation, or skips it if the device has failed. */
        abstract void execute(Operation next);

        /** Gives the job up. It is {@linkplain Workers#schedule scheduled} again as soon as it has work. */
        abstract void release();
    }

    private final Supervisor supervisor;
    private final int cores;
    private final int mostWorkers;
    private final int mostAvailable;

    // The monitor guards every write to these. The volatile ones are also read without it.
    private final List<Worker> all = new ArrayList<>();
    /** It always has room for all. With the default capacity, ensureCapacity would put the allocation off. */
    private final ArrayList<Worker> sleeping = new ArrayList<>(1);

    private volatile @Nullable Job first;
    private @Nullable Job last;
    private volatile int available;
    /** Whether the job that is first in line was so at the last inspection. */
    private boolean stalled;

    private volatile boolean started;
    private volatile @Nullable Throwable failure;

    Workers(Supervisor supervisor, int cores, int mostWorkers) {
        this.supervisor = supervisor;
        this.cores = cores;
        this.mostWorkers = mostWorkers;
        mostAvailable = Math.max(1, cores / 2);
    }

    /**
     * Starts the supervisor and one worker, or throws. Both stay until the device stops, so whatever is queued after this
     * will run, even if no other thread ever starts.
     */
    void start() {
        if (!started) {
            synchronized (supervisor) {
                if (!started) {
                    Linking.linkEverything();
                    supervisor.start();
                    addWorker();
                    started = true;
                }
            }
        }
    }

    /** Finds a worker for a job that has none. This never throws. */
    void schedule(Job job) {
        Thread woken;
        synchronized (this) {
            if (last == null) {
                first = job;
            } else {
                last.behind = job;
            }
            last = job;
            woken = assignFirst();
        }
        LockSupport.unpark(woken);
    }

    /** What a worker has caught, if anything. */
    @Nullable
    Throwable failure() {
        return failure;
    }

    synchronized boolean areAllAsleep() {
        return sleeping.size() == all.size();
    }

    @Override
    public boolean inspect(boolean mayStartThreads) {
        Thread woken;
        int wanted;
        synchronized (this) {
            // A worker may be stuck in an operation that was expected to be brief. The others will report back.
            for (int i = 0; stalled && i < all.size(); i++) {
                all.get(i).count(false);
            }
            wanted = Math.min(mostWorkers, stalled ? Math.max(cores, all.size() + 1) : cores);
            woken = assignFirst();
            stalled = first != null;
        }
        LockSupport.unpark(woken);
        while (mayStartThreads && lacksWorker(wanted)) {
            addWorker();
        }
        return first != null;
    }

    private synchronized boolean lacksWorker(int wanted) {
        return first != null && available < mostAvailable && sleeping.isEmpty() && all.size() < wanted;
    }

    private void addWorker() {
        Worker worker = new Worker();
        synchronized (this) {
            sleeping.ensureCapacity(all.size() + 1);
            all.add(worker);
            worker.count(true);
        }
        try {
            supervisor.startThread(worker.thread);
        } catch (Throwable noThread) {
            synchronized (this) {
                worker.count(false);
                all.remove(worker);
            }
            throw noThread;
        }
    }

    /** Under the monitor. Gives the first job to a sleeping worker if it should, and returns the thread to unpark. */
    private @Nullable Thread assignFirst() {
        Thread woken = null;
        if (first != null && available < mostAvailable && !sleeping.isEmpty()) {
            Worker worker = sleeping.removeLast();
            worker.count(true);
            worker.job = takeFirst();
            woken = worker.thread;
        }
        if (first != null) {
            supervisor.alert();
        }
        return woken;
    }

    /** Under the monitor. */
    private @Nullable Job takeFirst() {
        Job job = first;
        if (job != null) {
            first = job.behind;
            last = job == last ? null : last;
            job.behind = null;
            stalled = false;
        }
        return job;
    }

    private final class Worker implements Runnable {
        final Thread thread = Supervisor.newThread("queue", this);

        /** Another thread sets this only while the worker is among the sleeping. */
        volatile @Nullable Job job;

        private volatile boolean counted;

        @Override
        public void run() {
            takeNextJob();
            while (!supervisor.isStopped()) {
                Job current = job;
                if (current == null) {
                    if (!sleep()) {
                        return;
                    }
                } else {
                    try {
                        serve(current);
                    } catch (Throwable e) {
                        failure = failure == null ? e : failure;
                    }
                }
            }
        }

        /** Runs one operation of the job, and gives the job up if there was none or another should come first. */
        private void serve(Job current) {
            Operation operation = current.next();
            if (operation == null) {
                operation = linger(current);
            }
            boolean keep = false;
            if (operation != null) {
                boolean brief = operation.isBrief();
                setAvailable(brief);
                current.execute(operation);
                boolean surplus = brief && available > mostAvailable && current.next() == null;
                keep = first == null && !surplus;
            }
            if (!keep) {
                current.release();
                takeNextJob();
            }
        }

        private @Nullable Operation linger(Job current) {
            setAvailable(true);
            long start = System.nanoTime();
            for (long waited = 0; waited < Supervisor.LINGER_NANOS; waited = System.nanoTime() - start) {
                Operation operation = current.next();
                if (operation != null || first != null || supervisor.isStopped()) {
                    return operation;
                }
                if (waited < SPIN_NANOS) {
                    Thread.onSpinWait();
                } else {
                    Thread.yield();
                }
            }
            return null;
        }

        private void takeNextJob() {
            synchronized (Workers.this) {
                job = takeFirst();
                if (job == null) {
                    count(false);
                    sleeping.add(this);
                }
            }
        }

        /** Sleeps until there is a job or the device stops. Returns false if the worker has retired instead. */
        private boolean sleep() {
            long start = System.nanoTime();
            while (job == null && !supervisor.isStopped()) {
                long left = Supervisor.IDLE_NANOS - (System.nanoTime() - start);
                if (left <= 0 && retire()) {
                    return false;
                }
                if (job == null) {
                    Supervisor.sleep(left > 0 ? left : Long.MAX_VALUE);
                }
            }
            return true;
        }

        /** A worker retires only if another sleeps on, and so can stand in for it. */
        private boolean retire() {
            synchronized (Workers.this) {
                return sleeping.size() > 1 && sleeping.remove(this) && all.remove(this);
            }
        }

        private void setAvailable(boolean now) {
            if (counted != now) {
                Thread woken;
                synchronized (Workers.this) {
                    count(now);
                    woken = assignFirst();
                }
                LockSupport.unpark(woken);
            }
        }

        /** Under the monitor. */
        void count(boolean asAvailable) {
            if (counted != asAvailable) {
                counted = asAvailable;
                int before = available;
                available = asAvailable ? before + 1 : before - 1;
            }
        }
    }
}
