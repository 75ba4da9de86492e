package org.offload4j.opencl;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceInfo;
import org.offload4j.DeviceLostException;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.MemoryKind;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverQueue;

/** An in-order command queue, with an event for each operation. A timed one keeps those of its recent operations. */
final class OpenClQueue implements DriverQueue {
    private final OpenClDevice device;
    private final OpenCl cl;
    private final long handle;
    private final boolean timed;

    /** Null for a GPU, whose driver may spin while it waits. */
    private final @Nullable Waker waker;

    /** By operation, in a ring. Zero stands for none. */
    private final long[] events = new long[DeviceQueue.DEPTH];

    /** A word that the driver writes, and one that it reads. */
    private final MemorySegment scratch = Arena.ofAuto().allocate(JAVA_LONG, 2);

    private final long out = scratch.address();
    private long submitted;
    private long finished;

    OpenClQueue(OpenClDevice device, boolean timed) {
        this.device = device;
        this.timed = timed;
        cl = device.cl;
        waker = device.info().type() == DeviceInfo.Type.CPU ? new Waker(cl) : null;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment properties =
                    arena.allocateFrom(JAVA_LONG, Cl.CL_QUEUE_PROPERTIES, timed ? Cl.CL_QUEUE_PROFILING_ENABLE : 0, 0);
            handle = cl.create(
                    ClFunction.clCreateCommandQueueWithProperties,
                    device.context(),
                    device.processor.handle(),
                    properties.address());
        }
    }

    /** Takes the event of the command that has just been queued, and makes sure that the driver starts on it. */
    private void queued() {
        long event = scratch.get(JAVA_LONG, 0);
        submitted++;
        // The command is queued, so this must not throw. A failure of the driver shows in the event.
        while (true) {
            try {
                forget(submitted);
                cl.raw(ClFunction.clFlush, handle);
                events[slot(submitted)] = event;
                return;
            } catch (OutOfMemoryError beforeACall) {
                Thread.yield();
            }
        }
    }

    private long input(long value) {
        scratch.setAtIndex(JAVA_LONG, 1, value);
        return out + Long.BYTES;
    }

    @Override
    public void copy(MemoryKind fromKind, long from, MemoryKind toKind, long to, long bytes) {
        cl.call(ClFunction.clEnqueueSVMMemcpy, handle, 0, to, from, bytes, 0, 0, out);
        queued();
    }

    @Override
    public boolean writeNow(MemorySegment from, long to) {
        if (device.hostAccess) {
            MemorySegment.ofAddress(to).reinterpret(from.byteSize()).copyFrom(from);
        }
        return device.hostAccess;
    }

    @Override
    public boolean readNow(long from, MemorySegment to) {
        if (device.hostAccess) {
            to.copyFrom(MemorySegment.ofAddress(from).reinterpret(to.byteSize()));
        }
        return device.hostAccess;
    }

    @Override
    public boolean fill(MemoryKind kind, long to, long pattern, int width, long count) {
        if (kind == MemoryKind.PINNED) {
            return false;
        }
        cl.call(ClFunction.clEnqueueSVMMemFill, handle, to, input(pattern), width, count * width, 0, 0, out);
        queued();
        return true;
    }

    @Override
    public void launch(DriverKernel kernel, Grid grid, long[] arguments) {
        ((OpenClKernel) kernel).enqueue(handle, grid, arguments, out);
        queued();
    }

    /** An event means nothing in another device's context. */
    @Override
    public boolean waitFor(DriverQueue other, long operation) {
        OpenClQueue awaited = (OpenClQueue) other;
        if (awaited.device != device || operation <= awaited.finished) {
            return false;
        }
        cl.call(ClFunction.clEnqueueBarrierWithWaitList, handle, 1, input(awaited.events[slot(operation)]), out);
        queued();
        return true;
    }

    @Override
    public void mark() {
        cl.call(ClFunction.clEnqueueBarrierWithWaitList, handle, 0, 0, out);
        queued();
    }

    @Override
    public long poll(long wanted) {
        try {
            return advance(wanted);
        } catch (VirtualMachineError e) {
            return finished; // A full Java heap or stack says nothing about the work, and the next poll goes on.
        } catch (Throwable e) {
            // The runtime will take the work for ended and free its memory, so make sure of that.
            cl.raw(ClFunction.clFinish, handle);
            throw e;
        }
    }

    /** Each event is looked at, since a command that fails need not fail those after it. */
    private long advance(long wanted) {
        while (finished < wanted) {
            int status = (int) cl.raw(
                    ClFunction.clGetEventInfo,
                    events[slot(finished + 1)],
                    Cl.CL_EVENT_COMMAND_EXECUTION_STATUS,
                    Integer.BYTES,
                    out,
                    0);
            int state = status != 0 ? status : scratch.get(JAVA_INT, 0);
            if (state > Cl.CL_COMPLETE) {
                break;
            } else if (state < 0) {
                throw new DeviceLostException("a command failed with the OpenCL error " + state
                        + "; restarting the backend may recover the device");
            }
            // Only a wait promises that the effects are visible. It returns at once.
            cl.call(ClFunction.clWaitForEvents, 1, input(events[slot(finished + 1)]));
            finished++;
            if (!timed) {
                forget(finished);
            }
        }
        return finished;
    }

    @Override
    public boolean wake(Thread waiter, long operation) {
        return waker != null && operation > finished && waker.wake(waiter, events[slot(operation)]);
    }

    private void forget(long operation) {
        if (events[slot(operation)] != 0) {
            cl.raw(ClFunction.clReleaseEvent, events[slot(operation)]);
            events[slot(operation)] = 0;
        }
    }

    @Override
    public long durationNanos(long operation) {
        return Math.max(
                0, time(operation, Cl.CL_PROFILING_COMMAND_END) - time(operation, Cl.CL_PROFILING_COMMAND_START));
    }

    @Override
    public long nanosBetween(long earlier, long later) {
        return Math.max(0, time(later, Cl.CL_PROFILING_COMMAND_END) - time(earlier, Cl.CL_PROFILING_COMMAND_END));
    }

    private long time(long operation, int moment) {
        cl.call(ClFunction.clGetEventProfilingInfo, events[slot(operation)], moment, Long.BYTES, out, 0);
        return scratch.get(JAVA_LONG, 0);
    }

    @Override
    public OptionalLong nativeHandle() {
        return OptionalLong.of(handle);
    }

    @Override
    public void destroy() {
        try {
            if (waker != null) {
                waker.close();
            }
            IntStream.range(0, events.length).forEach(this::forget);
        } finally {
            cl.call(ClFunction.clReleaseCommandQueue, handle);
        }
    }

    private static int slot(long operation) {
        return (int) (operation % DeviceQueue.DEPTH);
    }
}
