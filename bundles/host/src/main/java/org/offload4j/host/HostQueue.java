package org.offload4j.host;

import java.lang.foreign.MemorySegment;
import org.offload4j.DeviceLostException;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.MemoryKind;
import org.offload4j.OffloadException;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverQueue;

/** The submitter's end of a queue. All that can fail comes before an operation is queued, and nothing after. */
final class HostQueue implements DriverQueue {
    private final Workers workers;
    private final Progress progress = new Progress();
    private final HostQueueBacklog backlog;
    private final KernelRunner runner;
    private Operation last = new Operation.Mark();
    /** The latest wait, if there has been one. Nothing behind it needs a worker until it can start. */
    private Operation lastWait = last;

    HostQueue(Workers workers, Helpers helpers, int cores, boolean timed) {
        this.workers = workers;
        backlog = new HostQueueBacklog(workers, progress, last, timed);
        runner = new KernelRunner(helpers, cores);
    }

    @Override
    public void copy(MemoryKind fromKind, long from, MemoryKind toKind, long to, long bytes) {
        add(new Operation.Copy(from, to, bytes));
    }

    @Override
    public boolean copyPeer(DeviceDriver fromDevice, long from, DeviceDriver toDevice, long to, long bytes) {
        add(new Operation.Copy(from, to, bytes));
        return true;
    }

    @Override
    public boolean fill(MemoryKind kind, long to, long pattern, int width, long count) {
        add(new Operation.Fill(to, pattern, width, count));
        return true;
    }

    @Override
    public void launch(DriverKernel kernel, Grid grid, long[] arguments) {
        add(
                kernel instanceof TargetRegion region
                        ? new Operation.Region(region, arguments)
                        : new Operation.Launch(runner, (HostKernel) kernel, grid, arguments));
    }

    @Override
    public boolean waitFor(DriverQueue other, long operation) {
        Progress awaited = ((HostQueue) other).progress;
        Operation wait = new Operation.Wait(awaited, operation);
        startWorkers();
        awaited.after(operation, backlog::signal);
        lastWait = wait;
        add(wait);
        return true;
    }

    @Override
    public void mark() {
        add(new Operation.Mark());
    }

    @Override
    public long poll(long wanted) {
        // The runtime frees a lost device's memory, so a failure is reported only when no kernel runs any more.
        if (progress.wasSkipped(wanted) && workers.areAllAsleep()) {
            throw new DeviceLostException("a thread of the host backend failed: " + workers.failure());
        }
        return progress.completed();
    }

    @Override
    public boolean wake(Thread waiter, long operation) {
        progress.wake(waiter, operation);
        return true;
    }

    @Override
    public long durationNanos(long operation) {
        return backlog.endTime(operation) - backlog.startTime(operation);
    }

    @Override
    public long nanosBetween(long earlier, long later) {
        return backlog.endTime(later) - backlog.endTime(earlier);
    }

    @Override
    public boolean runNow(DriverKernel kernel, Grid grid, long[] arguments) {
        if (kernel instanceof TargetRegion region) {
            // However long it takes: libomp keeps its settings and its team with the thread that met the construct.
            new Operation.Region(region, arguments).run();
            return true;
        }
        HostKernel function = (HostKernel) kernel;
        if (!function.isLikelyShort(grid)) {
            return false;
        }
        runner.run(function, grid, arguments);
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
        runner.free();
    }

    private void add(Operation operation) {
        startWorkers();
        last.following = operation;
        last = operation;
        if (lastWait.canStart()) {
            backlog.signal();
        }
    }

    private void startWorkers() {
        try {
            workers.start();
        } catch (OutOfMemoryError noThread) {
            throw new OffloadException(ErrorCode.BACKEND_FAILURE, "no thread could be started", noThread);
        }
    }
}
