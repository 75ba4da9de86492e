package org.offload4j.itests.toy.backend;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import org.offload4j.Grid;
import org.offload4j.MemoryKind;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverQueue;
import org.offload4j.spi.LaunchLimits;

/** Does each operation at once. It keeps no times. */
@SuppressWarnings("restricted")
final class ToyQueue implements DriverQueue {
    private static final MethodHandle ENTRY =
            Linker.nativeLinker().downcallHandle(FunctionDescriptor.ofVoid(ADDRESS, ADDRESS));

    private long finished;

    /** A kernel, whose entry has the convention that layer.h gives it. */
    record Kernel(MemorySegment entry) implements DriverKernel {
        @Override
        public LaunchLimits limits() {
            return new LaunchLimits(1, 1, Integer.MAX_VALUE, Integer.MAX_VALUE, Integer.MAX_VALUE, 0);
        }
    }

    @Override
    public void copy(MemoryKind fromKind, long from, MemoryKind toKind, long to, long bytes) {
        MemorySegment.ofAddress(to)
                .reinterpret(bytes)
                .copyFrom(MemorySegment.ofAddress(from).reinterpret(bytes));
        finished++;
    }

    @Override
    public void launch(DriverKernel kernel, Grid grid, long[] arguments) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment shape = arena.allocateFrom(
                    JAVA_LONG, grid.x(), grid.y(), grid.z(), grid.blockX(), grid.blockY(), grid.blockZ());
            ENTRY.invokeExact(((Kernel) kernel).entry(), shape, arena.allocateFrom(JAVA_LONG, arguments));
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
        finished++;
    }

    @Override
    public void mark() {
        finished++;
    }

    @Override
    public long poll(long wanted) {
        return finished;
    }

    @Override
    public long durationNanos(long operation) {
        return 0;
    }

    @Override
    public long nanosBetween(long earlier, long later) {
        return 0;
    }

    @Override
    public void destroy() {}
}
