package org.offload4j.host;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/** How many of a queue's operations have finished, and who is to be woken when. Any thread may use it. */
final class Progress {
    private final Map<Thread, Long> waiters = new ConcurrentHashMap<>();
    private volatile long finished;

    long finished() {
        return finished;
    }

    /** Only the queue's leader calls this. */
    void advanceTo(long operation) {
        finished = operation;
        if (!waiters.isEmpty()) {
            waiters.forEach(this::wakeIfDue);
        }
    }

    void wake(Thread waiter, long operation) {
        waiters.put(waiter, operation);
        wakeIfDue(waiter, operation);
    }

    void await(long operation) {
        wake(Thread.currentThread(), operation);
        while (finished < operation) {
            Thread.interrupted();
            LockSupport.park(this);
        }
    }

    private void wakeIfDue(Thread waiter, Long operation) {
        if (operation <= finished && waiters.remove(waiter, operation)) {
            LockSupport.unpark(waiter);
        }
    }
}
