package org.offload4j.spi;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;

/**
 * Native memory for the arguments of launches. Little changes from one launch to the next, and comparing is cheaper than
 * a checked store, so it remembers what it holds. It is for one thread at a time, and native code must only read it.
 */
public final class NativeWords {
    private final MemorySegment memory;
    private final long[] written;

    /** Takes over memory that is all zeros. */
    public NativeWords(MemorySegment zeros) {
        memory = MemorySegment.ofAddress(zeros.address()).reinterpret(zeros.byteSize());
        written = new long[Math.toIntExact(zeros.byteSize() / Long.BYTES)];
    }

    /** Where a word is. */
    public long address(int index) {
        return memory.address() + (long) index * Long.BYTES;
    }

    /** Sets a word. */
    public void put(int index, long value) {
        if (written[index] != value) {
            written[index] = value;
            memory.setAtIndex(JAVA_LONG, index, value);
        }
    }

    /** Sets a run of words. */
    public void put(int first, long[] values) {
        for (int i = 0; i < values.length; i++) {
            put(first + i, values[i]);
        }
    }
}
