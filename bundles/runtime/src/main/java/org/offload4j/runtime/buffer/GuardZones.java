package org.offload4j.runtime.buffer;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;

/** The size and the content of the spare memory that checked mode puts on each side of an allocation. */
final class GuardZones {
    /** A zone is a whole number of these, so that the buffer after it keeps its alignment. */
    static final long UNIT = 4 << 10;

    private static final int MOST_UNITS = 16;

    private GuardZones() {}

    /** A zone is as long as its buffer, within limits, since a larger buffer tends to be missed by more. */
    static int unitsFor(long bytes) {
        return Math.clamp(Math.ceilDiv(bytes, UNIT), 1, MOST_UNITS);
    }

    /**
     * Writes what an allocation's zones hold from an offset on. Only a change can be detected, so the pattern is one that a
     * kernel is unlikely to leave as it is. Each allocation has its own, or a copy from one zone to another would go
     * unnoticed. No byte is 0 or -1. As floats and doubles the words are small negative numbers and not NaN, which
     * {@code y[i] += x[i]} would keep.
     */
    static void writePattern(Storage storage, long offset, MemorySegment to) {
        int seed = System.identityHashCode(storage);
        for (long i = 0; i < to.byteSize(); i++) {
            long at = offset + i;
            int mixed = (seed + (int) (at >> 2)) * 0x9e3779b9;
            int word = 0xba808080 | ((mixed >>> 8) & 0x3f3f3f);
            to.set(JAVA_BYTE, i, (byte) (word >> (Byte.SIZE * (int) (at & 3))));
        }
    }
}
