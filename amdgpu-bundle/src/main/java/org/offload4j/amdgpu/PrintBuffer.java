package org.offload4j.amdgpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * A ring in the host's memory, to which one queue's kernels append what they print. device-rtl's {@code amdgpu_printf.h}
 * describes it. A queue's kernels run one after another, so an unfinished record never lies before a finished kernel's.
 */
final class PrintBuffer {
    private static final int CAPACITY = 4 << 20;
    private static final int SMALLEST_RECORD = 3 * Long.BYTES;

    private static final long LOST_OFFSET = 16;
    private static final long READ_OFFSET = 128;
    private static final long CAPACITY_OFFSET = 136;
    private static final long RING_OFFSET = 256;

    private static final VarHandle LONG = JAVA_LONG.varHandle();

    final long address;

    private final AmdgpuMemory memory;
    private final MemorySegment buffer;
    private final MemorySegment ring;
    private long read;
    private long reportedLost;

    PrintBuffer(AmdgpuMemory memory) {
        this.memory = memory;
        address = memory.allocateCoherent(RING_OFFSET + CAPACITY);
        try {
            buffer = MemorySegment.ofAddress(address)
                    .reinterpret(RING_OFFSET + CAPACITY)
                    .fill((byte) 0);
            buffer.set(JAVA_LONG, CAPACITY_OFFSET, CAPACITY);
            ring = buffer.asSlice(RING_OFFSET);
        } catch (Throwable e) {
            memory.free(address);
            throw e;
        }
    }

    /** Prints the records that are complete. It stops after one round of the ring, since a kernel may print for ever. */
    void print() {
        long start = read;
        while (read - start < CAPACITY && printNext()) {
            // Each turn prints one.
        }
        if (read != start) {
            Stdio.flush();
        }
    }

    /** Warns of the calls that have found no room since the last warning. */
    void reportLost() {
        long lost = (long) LONG.getAcquire(buffer, LOST_OFFSET);
        if (lost != reportedLost) {
            System.getLogger("org.offload4j")
                    .log(
                            System.Logger.Level.WARNING,
                            "printf has a buffer of %d MiB for each queue of an AMD GPU; calls that did not fit: %d"
                                    .formatted(CAPACITY >> 20, lost - reportedLost));
            reportedLost = lost;
        }
    }

    private boolean printNext() {
        long at = read % CAPACITY;
        long size = (long) LONG.getAcquire(ring, at);
        // It is zero until the record is complete, and could be anything after a stray write.
        if (size < SMALLEST_RECORD || size > CAPACITY || size % Long.BYTES != 0) {
            return false;
        }
        MemorySegment first = ring.asSlice(at, Math.min(size, CAPACITY - at));
        MemorySegment wrapped = ring.asSlice(0, size - first.byteSize());
        byte[] record = new byte[(int) size];
        MemorySegment.ofArray(record).copyFrom(first).asSlice(first.byteSize()).copyFrom(wrapped);
        Stdio.write(new PrintRecord(record).text());
        // Any of these words may be a later record's size.
        first.fill((byte) 0);
        wrapped.fill((byte) 0);
        read += size;
        LONG.setRelease(buffer, READ_OFFSET, read);
        return true;
    }

    void free() {
        memory.free(address);
    }
}
