package org.offload4j.runtime.image;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** The places in an ELF file to which its loader writes addresses. */
final class Relocations {
    private static final long WITH_ADDENDS = 4;
    private static final long PLAIN = 9;
    private static final long PACKED = 19;

    /** The places by section in a cubin, whose sections all begin at address 0. Any other file uses only the key 0. */
    private final Map<Long, NavigableSet<Long>> places = new HashMap<>();

    static boolean isTable(long sectionType) {
        return sectionType == WITH_ADDENDS || sectionType == PLAIN || sectionType == PACKED;
    }

    void add(long sectionType, Bytes table, long section) {
        NavigableSet<Long> found = places.computeIfAbsent(section, absent -> new TreeSet<>());
        int size = sectionType == WITH_ADDENDS ? 24 : sectionType == PLAIN ? 16 : 8;
        long next = 0;
        for (long at = 0; at + size <= table.size(); at += size) {
            long word = table.u64(at);
            if (sectionType != PACKED || (word & 1) == 0) {
                found.add(word);
                next = word + 8;
            } else {
                // An odd word is a bitmap of the next 63 places.
                for (int bit = 1; bit < Long.SIZE; bit++, next += 8) {
                    if ((word >>> bit & 1) != 0) {
                        found.add(next);
                    }
                }
            }
        }
    }

    boolean touch(long section, long address, long size) {
        Long first =
                places.getOrDefault(section, Collections.emptyNavigableSet()).ceiling(address);
        return first != null && first - address < size;
    }
}
