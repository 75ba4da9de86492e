package org.offload4j.isolation.link;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.List;
import org.offload4j.spi.DriverQueue;

/**
 * A queue's shared memory: entries from the parent, and a few counters. Each counter and each entry carries a checksum, so
 * whichever side reads a word that a wild kernel has overwritten notices. An instance is one side's view.
 */
@SuppressWarnings({"EnumOrdinal", "ArrayRecordComponent"
}) // Both sides have the same classes, and no entry is compared.
public final class Ring {
    /** Room for a queue's whole depth of launches with 24 arguments. */
    public static final int WORDS = 1 << 17;

    private static final int FIRST_ENTRY = 4096;
    public static final long BYTES = FIRST_ENTRY + (long) Long.BYTES * WORDS;

    /** What an entry takes beyond its operands: a header and a checksum. */
    public static final int OVERHEAD = 2;

    private static final VarHandle WORD = JAVA_LONG.varHandle();
    private static final long MIXER = 0x9e3779b97f4a7c15L;

    /** Each has a pair of cache lines to itself. */
    public enum Counter {
        /** The words that the parent has written. */
        WRITTEN,
        /** The operations that have finished. */
        FINISHED,
        /** The first operation of whose end the parent wants to be told. */
        AWAITED,
        /** 1 while the child has to be woken for new entries. */
        ASLEEP;

        private long offset() {
            return 128L * ordinal();
        }
    }

    /** All but {@link #POLL} are operations, which take a number. */
    public enum Kind {
        COPY,
        FILL,
        LAUNCH,
        WAIT,
        MARK,
        /** Asks the driver about an operation before it is given later ones, as {@link DriverQueue#poll} has it. */
        POLL
    }

    public record Entry(Kind kind, long[] operands) {}

    private static final List<Kind> KINDS = List.of(Kind.values());

    private final MemorySegment memory;
    private long position;
    private long checksum;

    public Ring(SharedMemory shared) {
        memory = shared.segment();
    }

    public long get(Counter counter) {
        long word = (long) WORD.getVolatile(memory, counter.offset());
        if (word != sealed(word >>> 16)) {
            throw new GarbageException("a queue's shared memory was overwritten");
        }
        return word >>> 16;
    }

    public void set(Counter counter, long value) {
        WORD.setVolatile(memory, counter.offset(), sealed(value));
    }

    private static long sealed(long value) {
        return (value << 16) | (((value + 1) * MIXER) >>> 48);
    }

    /** The words that this side has written or read. */
    public long position() {
        return position;
    }

    /** Starts an entry, for which there must be room. */
    public void begin(Kind kind, int operands) {
        checksum = position + 1;
        put((long) operands << 8 | kind.ordinal());
    }

    public void put(long word) {
        memory.set(JAVA_LONG, nextOffset(), word);
        add(word);
    }

    /** Ends the entry, and shows it to the child. */
    public void end() {
        memory.set(JAVA_LONG, nextOffset(), checksum);
        set(Counter.WRITTEN, position);
    }

    /** Copies the next entry out. */
    public Entry take() {
        checksum = position + 1;
        long header = takeWord();
        if (header >>> 8 > WORDS || (header & 0xff) >= KINDS.size()) {
            throw new GarbageException("a queue's shared memory was overwritten");
        }
        long[] operands = new long[(int) (header >>> 8)];
        for (int i = 0; i < operands.length; i++) {
            operands[i] = takeWord();
        }
        if (memory.get(JAVA_LONG, nextOffset()) != checksum) {
            throw new GarbageException("a queue's shared memory was overwritten");
        }
        return new Entry(KINDS.get((int) header & 0xff), operands);
    }

    private long takeWord() {
        long word = memory.get(JAVA_LONG, nextOffset());
        add(word);
        return word;
    }

    private void add(long word) {
        checksum = (Long.rotateLeft(checksum, 29) ^ word) * MIXER;
    }

    private long nextOffset() {
        return FIRST_ENTRY + Long.BYTES * (position++ & (WORDS - 1));
    }
}
