package org.offload4j.runtime.kernel;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.OptionalLong;
import org.offload4j.HeapSettings;
import org.offload4j.HeapStats;

/** The counts of a tracked heap. With no allocation, the smallest size is the largest long. */
record HeapCounts(long count, long total, long smallest, long largest) {
    static final HeapCounts NONE = new HeapCounts(0, 0, Long.MAX_VALUE, 0);
    static final int BYTES = 32;

    /** The heap keeps the smallest size inverted. */
    static HeapCounts read(MemorySegment words) {
        return new HeapCounts(
                words.getAtIndex(JAVA_LONG, 0),
                words.getAtIndex(JAVA_LONG, 1),
                ~words.getAtIndex(JAVA_LONG, 2) & Long.MAX_VALUE,
                words.getAtIndex(JAVA_LONG, 3));
    }

    HeapCounts plus(HeapCounts more) {
        return new HeapCounts(
                count + more.count,
                total + more.total,
                Math.min(smallest, more.smallest),
                Math.max(largest, more.largest));
    }

    HeapStats toStats(HeapSettings settings, boolean reserved) {
        boolean any = count > 0 && smallest <= largest;
        return new HeapStats(
                settings,
                reserved,
                count,
                total,
                any ? OptionalLong.of(smallest) : OptionalLong.empty(),
                any ? OptionalLong.of(largest) : OptionalLong.empty());
    }
}
