package org.offload4j.host;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;

/** Fills memory. */
final class HostMemory {
    /** Small enough to stay in the first-level cache while it is copied over a range. */
    private static final long PATTERN_BYTES = 16 << 10;

    private HostMemory() {}

    static void fill(long to, long pattern, int width, long count) {
        long bytes = count * width;
        MemorySegment first = Libc.memory(to, width);
        for (int i = 0; i < width; i++) {
            first.set(JAVA_BYTE, i, (byte) (pattern >> (8 * i)));
        }
        for (long done = width; done < bytes; ) {
            long piece = Math.min(Math.min(done, PATTERN_BYTES), bytes - done);
            Libc.memcpy(to + done, to, piece);
            done += piece;
        }
    }
}
