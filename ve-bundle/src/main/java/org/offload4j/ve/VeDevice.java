package org.offload4j.ve;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceInfo;
import org.offload4j.MemoryKind;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.DriverProgram;
import org.offload4j.spi.DriverQueue;

/** A card. Allocating, freeing and loading take their turn on its one context, and so wait for the kernels before them. */
final class VeDevice implements DeviceDriver {
    static final long BOUNCE_BYTES = 4 << 20;

    private final Veo veo;
    private final Nodes.Node node;

    private record Running(VeProcess process, Requests requests, Optional<CardFill> fill, Arena arena, long bounce) {}

    private volatile @Nullable Running running;

    VeDevice(Veo veo, Nodes.Node node) {
        this.veo = veo;
        this.node = node;
    }

    @Override
    public DeviceInfo info() {
        return node.info();
    }

    @Override
    @SuppressWarnings("MustBeClosedChecker")
    public void init() {
        Arena arena = Arena.ofShared();
        VeProcess process = null;
        try {
            long bounce = arena.allocate(BOUNCE_BYTES).address();
            process = new VeProcess(veo, node.argument());
            Requests requests = new Requests(process);
            running = new Running(process, requests, CardFill.open(process, requests), arena, bounce);
        } catch (Throwable e) {
            if (process != null) {
                process.close();
            }
            arena.close();
            throw e;
        }
    }

    @Override
    public void afterQueues() {
        requireNonNull(running).requests().close();
    }

    @Override
    public void deinit() {
        try (Arena _ = requireNonNull(running).arena()) {
            requireNonNull(running).process().close();
        }
    }

    private VeProcess alive() {
        VeProcess process = requireNonNull(running).process();
        process.checkAlive();
        return process;
    }

    /** It is malloc on the card. */
    @Override
    public boolean alignsAllocations() {
        return false;
    }

    @Override
    public long allocate(MemoryKind kind, long bytes) {
        VeProcess process = alive();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment address = arena.allocate(JAVA_LONG);
            int status = (int) veo.call(VeoFunction.veo_alloc_mem, process.handle, address.address(), bytes);
            if (status != 0) {
                throw process.failure(
                        status == -1
                                ? new OutOfDeviceMemoryException("the card has no room")
                                : Veo.failure("veo_alloc_mem failed"));
            }
            return address.get(JAVA_LONG, 0);
        }
    }

    /** The call reports no failure. */
    @Override
    public void free(MemoryKind kind, long address, long bytes) {
        veo.call(VeoFunction.veo_free_mem, alive().handle, address);
    }

    @Override
    public DriverQueue createQueue(boolean timed) {
        Running now = requireNonNull(running);
        return new VeQueue(veo, now.requests(), now.fill(), now.bounce(), info().computeUnits(), timed);
    }

    @Override
    public DriverProgram load(byte[] image) {
        return VeProgram.load(alive(), image);
    }
}
