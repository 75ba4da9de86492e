package org.offload4j.runtime.reload;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.offload4j.MemoryKind;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.runtime.backend.DeviceSlot;
import org.offload4j.runtime.buffer.DirectCopier;
import org.offload4j.runtime.buffer.HostMemory;
import org.offload4j.runtime.buffer.Region;
import org.offload4j.runtime.config.Option;
import org.offload4j.spi.DeviceDriver;

/** The content of a backend's devices, while that is on the host. It is for the reloading thread alone. */
@SuppressWarnings("MustBeClosedChecker")
final class SavedData implements AutoCloseable {
    /** Between two pieces the reload reports its progress, and can be cancelled. */
    private static final long PIECE = 64 << 20;

    private record Copy(Region region, MemorySegment content) {}

    private final long limit;
    private final Arena arena = Arena.ofConfined();
    private final Map<DeviceSlot, List<Copy>> copies = new HashMap<>();
    private MemorySegment room = MemorySegment.NULL;
    private long total;

    SavedData(long limit) {
        this.limit = limit;
    }

    /** Takes the memory beforehand, so that its page faults are not part of the pause. */
    void reserve(List<DeviceSlot> slots) {
        long bytes = slots.stream()
                .flatMap(SavedData::regionsOf)
                .mapToLong(Region::bytes)
                .sum();
        checkLimit(bytes);
        room = allocate(bytes);
    }

    /** Gives each region its place, once the devices are idle. */
    void plan(List<DeviceSlot> slots) {
        for (DeviceSlot slot : slots) {
            List<Region> regions = regionsOf(slot).toList();
            long bytes = regions.stream().mapToLong(Region::bytes).sum();
            checkLimit(total + bytes);
            total += bytes;
            copies.put(
                    slot,
                    regions.stream()
                            .map(region -> new Copy(region, take(region.bytes())))
                            .toList());
        }
    }

    long bytes() {
        return total;
    }

    void save(DeviceSlot slot, DirectCopier copier, LongConsumer progress) {
        forEachPiece(slot, progress, copier::read);
    }

    void restore(DeviceSlot slot, DirectCopier copier, LongConsumer progress) {
        forEachPiece(slot, progress, (kind, address, piece) -> copier.write(piece, kind, address));
    }

    private interface Transfer {
        void apply(MemoryKind kind, long address, MemorySegment piece);
    }

    private void forEachPiece(DeviceSlot slot, LongConsumer progress, Transfer transfer) {
        for (Copy copy : copies.getOrDefault(slot, List.of())) {
            long address = copy.region().address().getAsLong();
            for (long done = 0; done < copy.region().bytes(); done += PIECE) {
                MemorySegment piece = copy.content()
                        .asSlice(done, Math.min(PIECE, copy.region().bytes() - done));
                transfer.apply(copy.region().kind(), address + done, piece);
                progress.accept(piece.byteSize());
            }
        }
    }

    private static Stream<Region> regionsOf(DeviceSlot slot) {
        return Stream.concat(
                slot.pools().regions(slot.heap().allocations()), slot.programs().regions());
    }

    private MemorySegment take(long bytes) {
        if (bytes > room.byteSize()) {
            return allocate(bytes);
        }
        MemorySegment taken = room.asSlice(0, bytes);
        room = room.asSlice(bytes);
        return taken;
    }

    private void checkLimit(long bytes) {
        if (bytes > limit) {
            throw noRoom(bytes, Option.RELOAD_MEMORY.variable() + " allows " + limit);
        }
    }

    private MemorySegment allocate(long bytes) {
        long available = bytes < PIECE ? Long.MAX_VALUE : HostMemory.availableBytes();
        if (bytes > available) {
            throw noRoom(bytes, "the host has " + available + " available");
        }
        try {
            return arena.allocate(bytes, DeviceDriver.ALIGNMENT);
        } catch (OutOfMemoryError e) {
            throw noRoom(bytes, "the host is out of memory");
        }
    }

    private static OutOfDeviceMemoryException noRoom(long bytes, String why) {
        return new OutOfDeviceMemoryException("there is no room to save " + bytes + " bytes: " + why);
    }

    @Override
    public void close() {
        arena.close();
    }
}
