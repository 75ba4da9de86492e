package org.offload4j.amdgpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNullElse;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.offload4j.Grid;
import org.offload4j.MemoryKind;
import org.offload4j.spi.ArgumentLayout;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverQueue;

/**
 * An in-order queue, made of packets on a shared ring and of copies, which no ring orders. A packet follows a packet by
 * its barrier bit. Everything else waits for the signal of the step before it.
 */
final class AmdgpuQueue implements DriverQueue {
    private final AmdgpuDevice device;
    private final HsaRuntime hsa;
    private final HardwareQueue hardware;
    private final StepLine line;
    private final Dispatches dispatches;
    private final MemorySegment dependency = Arena.ofAuto().allocate(JAVA_LONG);

    /** Made at the first launch of a kernel that can print. */
    private @Nullable PrintBuffer output;

    AmdgpuQueue(AmdgpuDevice device, boolean timed) {
        this.device = device;
        hsa = device.hsa;
        line = new StepLine(device, timed ? new Timings(device) : null);
        hardware = device.hardware.acquire();
        try {
            dispatches = new Dispatches(hardware.handle);
        } catch (Throwable e) {
            device.hardware.release(hardware);
            throw e;
        }
    }

    @Override
    public void launch(DriverKernel kernel, Grid grid, long[] arguments) {
        AmdgpuKernel launched = (AmdgpuKernel) kernel;
        long printBuffer = launched.prints ? output().address : 0;
        Step step = line.next(false);
        long[] packet = dispatches.prepare(launched, grid, arguments, printBuffer, step);
        Step copy = line.lastIfCopy();
        hardware.submit(copy == null ? null : Packets.barrier(copy, null, null), packet);
        line.add(true, copy, null);
    }

    private PrintBuffer output() {
        if (output == null) {
            output = new PrintBuffer(device.memory);
        }
        return output;
    }

    @Override
    public boolean waitFor(DriverQueue other, long operation) {
        AmdgpuQueue awaited = (AmdgpuQueue) other;
        // A signal of a GPU that has failed never fires, and would hold this one up for good.
        if (awaited.device != device) {
            return false;
        }
        barrier(awaited.line.endOf(operation));
        return true;
    }

    @Override
    public void mark() {
        barrier(null);
    }

    private void barrier(@Nullable Step other) {
        Step step = line.next(false);
        Step copy = line.lastIfCopy();
        hardware.submit(null, Packets.barrier(copy, other, step));
        line.add(true, copy, other);
    }

    @Override
    public void copy(MemoryKind fromKind, long from, MemoryKind toKind, long to, long bytes) {
        // With no GPU at either end, the runtime calls memcpy on a thread of the host.
        boolean onHost = fromKind != MemoryKind.DEVICE && toKind != MemoryKind.DEVICE;
        long source = onHost ? device.memory.hostAddress(fromKind, from) : from;
        long destination = onHost ? device.memory.hostAddress(toKind, to) : to;
        copy(line.next(true), owner(fromKind), source, owner(toKind), destination, bytes, true);
    }

    /** The source's GPU does the copying. */
    @Override
    public boolean copyPeer(DeviceDriver fromDevice, long from, DeviceDriver toDevice, long to, long bytes) {
        Gpu source = ((AmdgpuDevice) fromDevice).gpu;
        AmdgpuDevice destination = (AmdgpuDevice) toDevice;
        boolean direct = destination.memory.isReachable(to, source);
        if (direct) {
            copy(line.next(true), source.agent(), from, destination.gpu.agent(), to, bytes, true);
        }
        return direct;
    }

    /** HSA's own fill blocks and is ordered with nothing. So this copies in a block of the pattern, and keeps doubling it. */
    @Override
    public boolean fill(MemoryKind kind, long to, long pattern, int width, long count) {
        if (kind != MemoryKind.DEVICE) {
            return false;
        }
        long bytes = count * width;
        long done = Math.min(bytes, ArgumentLayout.LARGEST);
        long[] words = new long[(int) Math.ceilDiv(done, Long.BYTES)];
        for (int offset = 0; offset < done; offset += width) {
            Words.put(words, offset, width, pattern);
        }
        Step seed = line.next(true);
        Words.copy(words, words.length, seed.block);
        long gpu = device.gpu.agent();
        copy(seed, device.cpu.agent(), seed.block, gpu, to, done, done == bytes);
        try {
            for (; done < bytes; done *= 2) {
                copy(line.next(true), gpu, to, gpu, to + done, Math.min(done, bytes - done), 2 * done >= bytes);
            }
        } catch (Throwable e) {
            line.endInFailure(requireNonNullElse(e.getMessage(), "a fill failed half way"));
        }
        return true;
    }

    private void copy(Step step, long fromAgent, long from, long toAgent, long to, long bytes, boolean endsOperation) {
        Step before = line.last();
        dependency.set(JAVA_LONG, 0, before == null ? 0 : before.signal);
        hsa.call(
                HsaFunction.hsa_amd_memory_async_copy,
                to,
                toAgent,
                from,
                fromAgent,
                bytes,
                before == null ? 0 : 1,
                before == null ? 0 : dependency.address(),
                step.signal);
        line.add(endsOperation, before, null);
    }

    private long owner(MemoryKind kind) {
        return kind == MemoryKind.DEVICE ? device.gpu.agent() : device.cpu.agent();
    }

    @Override
    public long poll(long wanted) {
        PrintBuffer printed = output;
        if (printed == null) {
            return line.poll(wanted);
        }
        long finished;
        try {
            finished = line.poll(wanted);
        } finally {
            // Afterwards, so that a kernel's output is complete when it counts as finished.
            printed.print();
        }
        if (finished >= wanted) {
            printed.reportLost();
        }
        return finished;
    }

    @Override
    public long durationNanos(long operation) {
        return line.timings().duration(operation);
    }

    @Override
    public long nanosBetween(long earlier, long later) {
        return line.timings().between(earlier, later);
    }

    @Override
    public void destroy() {
        line.close();
        device.hardware.release(hardware);
        if (output != null) {
            output.free();
        }
    }
}
