package org.offload4j.isolation.child;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ToLongFunction;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.MemoryKind;
import org.offload4j.isolation.link.Ring;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverQueue;

/**
 * A driver's queue, with the parent's numbers. They differ from the driver's, because a short kernel runs at once and a wait
 * may have been served here. Only its pump submits to it and polls it.
 */
final class HostedQueue {
    private static final List<MemoryKind> KINDS = List.of(MemoryKind.values());
    private static final int GRID_WORDS = 6;

    private final DriverQueue driver;
    private final boolean timed;
    private final Map<Long, DriverKernel> kernels;

    /** Calls on a driver's queue must not overlap. */
    private final ReentrantLock lock = new ReentrantLock();

    /** For each unfinished operation, how many the driver had been given with it. */
    private final long[] driverNumbers = new long[DeviceQueue.DEPTH];

    private long given;
    private long taken;
    private volatile long finished;

    HostedQueue(DriverQueue driver, boolean timed, Map<Long, DriverKernel> kernels) {
        this.driver = driver;
        this.timed = timed;
        this.kernels = kernels;
    }

    long finished() {
        return finished;
    }

    boolean isIdle() {
        return finished == taken;
    }

    long locked(ToLongFunction<DriverQueue> call) {
        lock.lock();
        try {
            return call.applyAsLong(driver);
        } finally {
            lock.unlock();
        }
    }

    /** Takes any operation but a wait. The parent has been told that it is queued, so a refusal ends the process. */
    void submit(Ring.Entry entry) {
        long[] words = entry.operands();
        lock.lock();
        try {
            switch (entry.kind()) {
                case COPY ->
                    driver.copy(KINDS.get((int) words[0]), words[1], KINDS.get((int) words[2]), words[3], words[4]);
                case FILL -> {
                    if (!driver.fill(KINDS.get((int) words[0]), words[1], words[2], (int) words[3], words[4])) {
                        throw new IllegalStateException("the driver refused a fill of a kind that it took before");
                    }
                }
                case LAUNCH -> {
                    if (ranAtOnce(words)) {
                        number(false);
                        finished = taken;
                        return;
                    }
                }
                default -> driver.mark();
            }
            number(true);
        } finally {
            lock.unlock();
        }
    }

    private boolean ranAtOnce(long[] words) {
        DriverKernel kernel = requireNonNull(kernels.get(words[0]));
        Grid grid = new Grid(words[1], words[2], words[3], (int) words[4], (int) (words[4] >> 32), (int) words[5], (int)
                (words[5] >> 32));
        long[] arguments = Arrays.copyOfRange(words, GRID_WORDS, words.length);
        if (!timed && isIdle() && driver.runNow(kernel, grid, arguments)) {
            return true;
        }
        driver.launch(kernel, grid, arguments);
        return false;
    }

    /** Returns false if it has to be tried again, because the driver cannot do the waiting or the other queue is not ready. */
    boolean tryToWaitFor(HostedQueue other, long operation) {
        lock.lock();
        try {
            if (other.finished >= operation) {
                if (timed) {
                    driver.mark();
                }
                number(timed);
                return true;
            } else if (!other.lock.tryLock()) {
                return false;
            }
            try {
                boolean queued = other.taken >= operation
                        && other.finished < operation
                        && other.driverNumber(operation) > 0
                        && driver.waitFor(other.driver, other.driverNumber(operation));
                if (queued) {
                    number(true);
                }
                return queued;
            } finally {
                other.lock.unlock();
            }
        } finally {
            lock.unlock();
        }
    }

    private void number(boolean givenToDriver) {
        given += givenToDriver ? 1 : 0;
        driverNumbers[(int) (++taken % DeviceQueue.DEPTH)] = given;
    }

    private long driverNumber(long operation) {
        return driverNumbers[(int) (operation % DeviceQueue.DEPTH)];
    }

    /** Asks the driver about an operation that has been taken. */
    void poll(long wanted) {
        if (wanted > finished) {
            lock.lock();
            try {
                long reached = driverNumber(wanted) == 0 ? 0 : driver.poll(driverNumber(wanted));
                long count = finished;
                while (count < taken && driverNumber(count + 1) <= reached) {
                    count++;
                }
                finished = count;
            } finally {
                lock.unlock();
            }
        }
    }

    /** Asks the driver to unpark this thread when the next operation ends. Returns false if it will not. */
    boolean askToBeWoken() {
        return locked(queue -> queue.wake(Thread.currentThread(), driverNumber(finished + 1)) ? 1 : 0) == 1;
    }

    void destroy() {
        driver.destroy();
    }
}
