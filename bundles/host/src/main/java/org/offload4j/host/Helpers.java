package org.offload4j.host;

import java.util.ArrayDeque;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The threads that join in on long kernels, one for each core but the first. The thread that leads a kernel can finish it
 * alone, so a helper that is busy or cannot start costs only time. Asking for help allocates nothing.
 */
final class Helpers implements Supervisor.Pool {
    /** Work that several threads can share. */
    interface Task {
        /** Works until no part is left to claim. It never throws, and may be called when the work is long over. */
        void help();
    }

    private final Supervisor supervisor;
    private final int mostTasks;

    // The monitor guards every write to these.
    private final ArrayDeque<Task> tasks;
    private final @Nullable Helper[] helpers;
    /** How many helpers the tasks have asked for, since there last was none. */
    private long asked;
    /** How many helpers should exist. */
    private int wanted;

    private volatile @Nullable Task oldest;

    Helpers(Supervisor supervisor, int cores) {
        this.supervisor = supervisor;
        helpers = new Helper[cores - 1];
        // When all helpers are busy, a few more requests are as good as many.
        mostTasks = 16 * cores;
        tasks = new ArrayDeque<>(mostTasks);
    }

    /** Offers a task to a number of helpers, until it is withdrawn. */
    void offer(Task task, long count) {
        int needed;
        synchronized (this) {
            if (tasks.size() == mostTasks) {
                return;
            }
            asked = tasks.isEmpty() ? count : asked + count;
            needed = (int) Math.min(asked, helpers.length);
            wanted = Math.max(wanted, needed);
            tasks.add(task);
            oldest = tasks.peek();
        }
        for (int i = 0; i < needed; i++) {
            Helper helper = helpers[i];
            if (helper == null) {
                supervisor.alert();
            } else if (helper.asleep) {
                LockSupport.unpark(helper.thread);
            }
        }
    }

    synchronized void withdraw(Task task) {
        tasks.remove(task);
        oldest = tasks.peek();
    }

    @Override
    public boolean inspect(boolean mayStartThreads) {
        int missing = firstMissing();
        for (; mayStartThreads && missing >= 0; missing = firstMissing()) {
            Helper helper = new Helper(missing);
            place(missing, helper);
            try {
                supervisor.startThread(helper.thread);
            } catch (Throwable noThread) {
                place(missing, null);
                throw noThread;
            }
        }
        return missing >= 0 && stillWanted();
    }

    /** While threads cannot start, helpers are wanted only for as long as there is a task. */
    private synchronized boolean stillWanted() {
        wanted = tasks.isEmpty() ? 0 : wanted;
        return wanted > 0;
    }

    private synchronized int firstMissing() {
        for (int i = 0; i < wanted; i++) {
            if (helpers[i] == null) {
                return i;
            }
        }
        return -1;
    }

    private synchronized void place(int index, @Nullable Helper helper) {
        helpers[index] = helper;
    }

    private synchronized boolean retire(int index) {
        if (tasks.isEmpty()) {
            helpers[index] = null;
            wanted = Math.min(wanted, index);
        }
        return tasks.isEmpty();
    }

    private final class Helper implements Runnable {
        final Thread thread = Supervisor.newThread("helper", this);
        private final int index;
        volatile boolean asleep;

        Helper(int index) {
            this.index = index;
        }

        @Override
        public void run() {
            long idleSince = System.nanoTime();
            while (!supervisor.isStopped()) {
                Task task = oldest;
                long idle = System.nanoTime() - idleSince;
                if (task != null) {
                    task.help();
                    idleSince = System.nanoTime();
                } else if (idle < Supervisor.LINGER_NANOS) {
                    // A helper that sleeps between two kernels is often woken on a busy core, and misses the second.
                    Thread.yield();
                } else if (sleep()) {
                    idleSince = System.nanoTime();
                } else if (retire(index)) {
                    return;
                }
            }
        }

        /** Returns false if nothing has woken the helper for a long time. */
        private boolean sleep() {
            long start = System.nanoTime();
            asleep = true;
            if (oldest == null) {
                Supervisor.sleep(Supervisor.IDLE_NANOS);
            }
            asleep = false;
            return System.nanoTime() - start < Supervisor.IDLE_NANOS;
        }
    }
}
