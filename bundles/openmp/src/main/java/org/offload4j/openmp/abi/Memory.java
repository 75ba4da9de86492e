package org.offload4j.openmp.abi;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** The process's memory, at addresses that compiled code has vouched for. */
public final class Memory {
    public static final int WORD = Long.BYTES;

    private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    /** Unlike {@link MemorySegment#get}, a constant handle is quick before the optimising compiler has come. */
    private static final VarHandle WORDS = JAVA_LONG_UNALIGNED.varHandle();

    private Memory() {}

    public static long word(long address) {
        return (long) WORDS.get(ALL, address);
    }

    public static long word(long array, int index) {
        return word(array + (long) index * WORD);
    }

    public static void setWord(long array, int index, long value) {
        WORDS.set(ALL, array + (long) index * WORD, value);
    }

    public static int integer(long address) {
        return ALL.get(JAVA_INT_UNALIGNED, address);
    }

    public static String string(long address) {
        return ALL.getString(address);
    }

    public static MemorySegment at(long address, long bytes) {
        return ALL.asSlice(address, bytes);
    }

    public static String hex(long address) {
        return "0x" + Long.toHexString(address);
    }

    /** A range, for messages. */
    public static String describe(long begin, long bytes) {
        return "[" + hex(begin) + ", " + hex(begin + bytes) + ") of " + bytes + " bytes";
    }
}
