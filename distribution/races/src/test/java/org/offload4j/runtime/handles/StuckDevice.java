package org.offload4j.runtime.handles;

import java.util.List;
import java.util.Set;
import org.offload4j.DeviceInfo;
import org.offload4j.Grid;
import org.offload4j.MemoryKind;
import org.offload4j.Parameter;
import org.offload4j.spi.ArgumentLayout;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverProgram;
import org.offload4j.spi.DriverQueue;
import org.offload4j.spi.LaunchLimits;

/** A device, with its one queue, program and kernel, on which no launch ever ends. */
final class StuckDevice implements DeviceDriver, DriverQueue, DriverProgram, DriverKernel {
    volatile long launchedOn;
    volatile boolean unloaded;

    @Override
    public DeviceInfo info() {
        return new DeviceInfo("stuck", "stuck", DeviceInfo.Type.CPU, "none", 1, 1L << 30, Set.of());
    }

    @Override
    public long allocate(MemoryKind kind, long bytes) {
        return 1 << 20;
    }

    @Override
    public void free(MemoryKind kind, long address, long bytes) {}

    @Override
    public DriverQueue createQueue(boolean timed) {
        return this;
    }

    @Override
    public DriverProgram load(byte[] image) {
        return this;
    }

    @Override
    public DriverKernel kernel(String symbol, List<Parameter> parameters, ArgumentLayout layout) {
        return this;
    }

    @Override
    public LaunchLimits limits() {
        return new LaunchLimits(1, 1, 1, 1, 1, 0);
    }

    @Override
    public void launch(DriverKernel kernel, Grid grid, long[] arguments) {
        launchedOn = arguments[0];
    }

    @Override
    public long poll(long wanted) {
        return 0;
    }

    @Override
    public void unload() {
        unloaded = true;
    }

    @Override
    public long global(String symbol) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void copy(MemoryKind fromKind, long from, MemoryKind toKind, long to, long bytes) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void mark() {
        throw new UnsupportedOperationException();
    }

    @Override
    public long durationNanos(long operation) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long nanosBetween(long earlier, long later) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void destroy() {
        throw new UnsupportedOperationException();
    }
}
