package org.offload4j.itests.toy.backend;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.offload4j.Capability;
import org.offload4j.DeviceInfo;
import org.offload4j.MemoryKind;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.DriverProgram;
import org.offload4j.spi.DriverQueue;

/** A device whose memory is the host's. */
final class ToyDevice implements DeviceDriver {
    private final Code code;
    private final Map<Long, Arena> chunks = new ConcurrentHashMap<>();

    ToyDevice(Code code) {
        this.code = code;
    }

    @Override
    public DeviceInfo info() {
        Set<Capability> capabilities =
                code == Code.ELF ? Set.of(Capability.HEAP, Capability.GLOBALS) : Set.of(Capability.HEAP);
        return new DeviceInfo("Toy (test code)", "toy-0", DeviceInfo.Type.GPU, "toy1", 1, 256 << 20, capabilities);
    }

    @Override
    @SuppressWarnings("MustBeClosedChecker") // free closes it.
    public long allocate(MemoryKind kind, long bytes) {
        Arena arena = Arena.ofShared();
        long address = arena.allocate(bytes, ALIGNMENT).address();
        chunks.put(address, arena);
        return address;
    }

    @Override
    public void free(MemoryKind kind, long address, long bytes) {
        requireNonNull(chunks.remove(address)).close();
    }

    @Override
    public DriverQueue createQueue(boolean timed) {
        return new ToyQueue();
    }

    @Override
    public DriverProgram load(byte[] image) {
        try {
            return new ToyProgram(code, image);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
