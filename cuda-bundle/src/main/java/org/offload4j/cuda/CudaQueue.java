package org.offload4j.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.OptionalLong;
import org.offload4j.Grid;
import org.offload4j.MemoryKind;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverQueue;
import org.offload4j.spi.NativeFunction;
import org.offload4j.spi.NativeWords;
import org.offload4j.spi.Releases;

/** A stream that is not ordered with the NULL stream. */
final class CudaQueue implements DriverQueue {
    /** More than a signature and its context can have. */
    private static final int MOST_ARGUMENTS = 264;

    private static final int POINTERS = MOST_ARGUMENTS;
    private static final int SCRATCH = 2 * MOST_ARGUMENTS + 16;

    /** A fill with a stride of one word is slow, so it sets at most this many elements, and copies do the rest. */
    private static final long STRIDED_ELEMENTS = 4096;

    private final CudaDevice device;
    private final BoundContext context;

    /** The values of the arguments, and after them a pointer to each. The driver copies the values at the launch. */
    private final MemorySegment memory = Arena.ofAuto().allocate(JAVA_LONG, SCRATCH + 16);

    private final NativeWords words = new NativeWords(memory);
    private final NativeFunction launchKernel;
    private final long stream;
    private final StreamProgress progress;

    /** The arguments of {@code cuLaunchKernel}. A new array would be garbage. */
    private final long[] launchCall;

    CudaQueue(CudaDevice device, boolean timed) {
        this.device = device;
        context = device.context().forQueue(words.address(SCRATCH), device.gpu.ordinal() == 0);
        for (int i = 0; i < MOST_ARGUMENTS; i++) {
            words.put(POINTERS + i, words.address(i));
        }
        launchKernel = context.driver.bound(CudaFunction.cuLaunchKernel);
        stream = context.get(CudaFunction.cuStreamCreate, Cuda.CU_STREAM_NON_BLOCKING);
        try {
            launchCall = new long[] {0, 0, 0, 0, 0, 0, 0, 0, stream, 0, 0};
            progress = new StreamProgress(context, stream, timed);
        } catch (Throwable e) {
            context.status(CudaFunction.cuStreamDestroy_v2, stream);
            throw e;
        }
    }

    private void enqueue(CudaFunction function, long... arguments) {
        progress.beforeOperation();
        context.call(function, arguments);
        progress.afterOperation();
    }

    @Override
    public void copy(MemoryKind fromKind, long from, MemoryKind toKind, long to, long bytes) {
        CudaFunction function = fromKind == MemoryKind.PINNED
                ? CudaFunction.cuMemcpyHtoDAsync_v2
                : toKind == MemoryKind.PINNED ? CudaFunction.cuMemcpyDtoHAsync_v2 : CudaFunction.cuMemcpyDtoDAsync_v2;
        enqueue(function, to, from, bytes, stream);
    }

    @Override
    public boolean copyPeer(DeviceDriver fromDevice, long from, DeviceDriver toDevice, long to, long bytes) {
        CudaDevice source = (CudaDevice) fromDevice;
        CudaDevice destination = (CudaDevice) toDevice;
        device.peers.enable(device, source == device ? destination : source);
        enqueue(
                CudaFunction.cuMemcpyPeerAsync,
                to,
                destination.context().handle,
                from,
                source.context().handle,
                bytes,
                stream);
        return true;
    }

    @Override
    public boolean fill(MemoryKind kind, long to, long pattern, int width, long count) {
        if (kind == MemoryKind.PINNED) {
            return false;
        }
        if (width == Long.BYTES && (int) pattern != (int) (pattern >>> 32)) {
            return fillUnequalHalves(to, pattern, count);
        }
        CudaFunction function = width == 1
                ? CudaFunction.cuMemsetD8Async
                : width == 2 ? CudaFunction.cuMemsetD16Async : CudaFunction.cuMemsetD32Async;
        enqueue(function, to, pattern, width == Long.BYTES ? 2 * count : count, stream);
        return true;
    }

    /** The driver's widest fill has 32 bits. This sets the two halves of the first elements, and keeps doubling those. */
    private boolean fillUnequalHalves(long to, long pattern, long count) {
        long first = Math.min(count, STRIDED_ELEMENTS);
        progress.beforeOperation();
        context.call(CudaFunction.cuMemsetD32Async, to, pattern, 2 * first, stream);
        boolean queued = false;
        try {
            int status = context.status(
                    CudaFunction.cuMemsetD2D32Async, to + Integer.BYTES, Long.BYTES, pattern >>> 32, 1, first, stream);
            long bytes = count * Long.BYTES;
            for (long done = first * Long.BYTES; status == 0 && done < bytes; done *= 2) {
                status = context.status(
                        CudaFunction.cuMemcpyDtoDAsync_v2, to + done, to, Math.min(done, bytes - done), stream);
            }
            queued = status == 0;
        } finally {
            if (queued) {
                progress.afterOperation();
            } else {
                // The part that is queued has no number, so it must end here. The runtime then fills from the host.
                context.status(CudaFunction.cuStreamSynchronize, stream);
            }
        }
        return queued;
    }

    @Override
    public void launch(DriverKernel kernel, Grid grid, long[] arguments) {
        CudaProgram.Kernel function = (CudaProgram.Kernel) kernel;
        if (function.structures().isEmpty()) {
            words.put(0, arguments);
            launch(function, grid, words.address(POINTERS));
        } else {
            launchWithStructures(function, grid, arguments);
        }
    }

    private void launchWithStructures(CudaProgram.Kernel function, Grid grid, long[] arguments) {
        try (Arena arena = Arena.ofConfined()) {
            long values = arena.allocateFrom(JAVA_LONG, arguments).address();
            long[] pointers = new long[arguments.length];
            Arrays.setAll(pointers, i -> values + (long) i * Long.BYTES);
            function.structures().forEach(i -> pointers[i] = values + arguments[i] * Long.BYTES);
            launch(function, grid, arena.allocateFrom(JAVA_LONG, pointers).address());
        }
    }

    private void launch(CudaProgram.Kernel function, Grid grid, long pointers) {
        progress.beforeOperation();
        launchCall[0] = function.function();
        launchCall[1] = blocks(grid.x(), grid.blockX());
        launchCall[2] = blocks(grid.y(), grid.blockY());
        launchCall[3] = blocks(grid.z(), grid.blockZ());
        launchCall[4] = grid.blockX();
        launchCall[5] = grid.blockY();
        launchCall[6] = grid.blockZ();
        launchCall[7] = grid.sharedBytes();
        launchCall[9] = pointers;
        context.driver.check(CudaFunction.cuLaunchKernel, context.status(launchKernel, launchCall));
        progress.afterOperation();
        if (function.mayPrint()) {
            progress.notePrinting();
        }
    }

    /** A division takes long enough to show, and most grids have a dimension or two of size 1. */
    private static long blocks(long items, int block) {
        return block == 1 ? items : items / block;
    }

    @Override
    public boolean waitFor(DriverQueue other, long operation) {
        OptionalLong event = ((CudaQueue) other).progress.endOf(operation);
        event.ifPresent(pending -> enqueue(CudaFunction.cuStreamWaitEvent, stream, pending, 0));
        return event.isPresent();
    }

    @Override
    public void mark() {
        progress.beforeOperation();
        progress.afterOperation();
    }

    @Override
    public long poll(long wanted) {
        return progress.poll(wanted);
    }

    @Override
    public long durationNanos(long operation) {
        return progress.durationNanos(operation);
    }

    @Override
    public long nanosBetween(long earlier, long later) {
        return progress.nanosBetween(earlier, later);
    }

    @Override
    public OptionalLong nativeHandle() {
        return OptionalLong.of(stream);
    }

    @Override
    public void destroy() {
        Releases releases = new Releases();
        try {
            progress.destroyEvents(releases);
            releases.attempt(() -> context.release(CudaFunction.cuStreamDestroy_v2, stream));
        } finally {
            Reference.reachabilityFence(memory);
        }
        releases.throwIfAny();
    }
}
