package org.offload4j.host;

import java.lang.foreign.MemorySegment;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.MemoryKind;
import org.offload4j.OffloadException;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverQueue;

/** Runs operations in order on a leader thread, which the queue borrows while it has work and briefly after. */
final class HostQueue implements DriverQueue {

    private static final long SPIN_NANOS = 2_000;

    private final Workers workers;
    private final Queue<Runnable> operations = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean led = new AtomicBoolean();
    private final Progress progress = new Progress();
    /** The start and end of each recent operation, or empty if the queue is not timed. */
    private final long[] times;

    private final LaunchFrame frame;

    HostQueue(Workers workers, boolean timed) {
        this.workers = workers;
        times = new long[timed ? 2 * DeviceQueue.DEPTH : 0];
        frame = new LaunchFrame();
    }

    @Override
    public void copy(MemoryKind fromKind, long from, MemoryKind toKind, long to, long bytes) {
        add(() -> Libc.memcpy(to, from, bytes));
    }

    @Override
    public boolean copyPeer(DeviceDriver fromDevice, long from, DeviceDriver toDevice, long to, long bytes) {
        add(() -> Libc.memcpy(to, from, bytes));
        return true;
    }

    @Override
    public boolean fill(MemoryKind kind, long to, long pattern, int width, long count) {
        add(() -> HostMemory.fill(to, pattern, width, count));
        return true;
    }

    @Override
    public void launch(DriverKernel kernel, Grid grid, long[] arguments) {
        add(
                kernel instanceof TargetRegion region
                        ? () -> region.run(arguments)
                        : () -> workers.run((HostKernel) kernel, grid, arguments, frame));
    }

    @Override
    public boolean waitFor(DriverQueue other, long operation) {
        add(() -> ((HostQueue) other).progress.await(operation));
        return true;
    }

    @Override
    public void mark() {
        add(() -> {});
    }

    @Override
    public long poll(long wanted) {
        return progress.finished();
    }

    @Override
    public boolean wake(Thread waiter, long operation) {
        progress.wake(waiter, operation);
        return true;
    }

    @Override
    public long durationNanos(long operation) {
        return times[startIndex(operation) + 1] - times[startIndex(operation)];
    }

    @Override
    public long nanosBetween(long earlier, long later) {
        return times[startIndex(later) + 1] - times[startIndex(earlier) + 1];
    }

    @Override
    public boolean runNow(DriverKernel kernel, Grid grid, long[] arguments) {
        if (kernel instanceof TargetRegion region) {
            // However long it takes: libomp keeps its settings and its team with the thread that met the construct.
            region.run(arguments);
            return true;
        }
        HostKernel function = (HostKernel) kernel;
        if (!function.isLikelyShort(grid)) {
            return false;
        }
        workers.run(function, grid, arguments, frame);
        return true;
    }

    @Override
    public boolean writeNow(MemorySegment from, long to) {
        Libc.memory(to, from.byteSize()).copyFrom(from);
        return true;
    }

    @Override
    public boolean readNow(long from, MemorySegment to) {
        to.copyFrom(Libc.memory(from, to.byteSize()));
        return true;
    }

    @Override
    public void destroy() {
        frame.free();
    }

    private void add(Runnable operation) {
        operations.add(operation);
        if (!led.get() && led.compareAndSet(false, true)) {
            try {
                workers.lead(this::lead);
            } catch (OutOfMemoryError noThread) {
                operations.clear();
                led.set(false);
                throw new OffloadException(ErrorCode.BACKEND_FAILURE, "no thread could be started", noThread);
            }
        }
    }

    private void lead() {
        do {
            for (Runnable operation = next(); operation != null; operation = next()) {
                execute(operation);
            }
            led.set(false);
            // An operation that was added just before this saw a leader, and started none.
        } while (!operations.isEmpty() && led.compareAndSet(false, true));
    }

    private void execute(Runnable operation) {
        long number = progress.finished() + 1;
        if (times.length == 0) {
            operation.run();
        } else {
            times[startIndex(number)] = System.nanoTime();
            operation.run();
            times[startIndex(number) + 1] = System.nanoTime();
        }
        progress.advanceTo(number);
    }

    private @Nullable Runnable next() {
        Runnable operation = operations.poll();
        if (operation != null) {
            return operation;
        }
        long start = System.nanoTime();
        for (long waited = 0; operation == null && waited < Workers.LINGER_NANOS; waited = System.nanoTime() - start) {
            if (waited < SPIN_NANOS) {
                Thread.onSpinWait();
            } else {
                Thread.yield();
            }
            operation = operations.poll();
        }
        return operation;
    }

    private static int startIndex(long operation) {
        return 2 * (int) (operation % DeviceQueue.DEPTH);
    }
}
