package org.offload4j.runtime.kernel;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.offload4j.Parameter;

/** Puts a kernel's vectors and structures behind its other arguments, as {@code DriverQueue.launch} describes. */
final class Aggregates {
    /** For each parameter, the word at which its bytes start, or 0 if it is no aggregate. */
    private final int[] starts;

    private final int[] sizes;
    private final int words;

    Aggregates(List<Parameter> entryParameters) {
        starts = new int[entryParameters.size()];
        sizes = new int[starts.length];
        int next = starts.length;
        for (int i = 0; i < starts.length; i++) {
            if (entryParameters.get(i).form() == Parameter.Form.AGGREGATE) {
                starts[i] = next;
                sizes[i] = entryParameters.get(i).byteSize();
                next += Math.ceilDiv(sizes[i], Long.BYTES);
            }
        }
        words = next;
    }

    boolean isEmpty() {
        return words == starts.length;
    }

    /** The length of a launch's values. */
    int words() {
        return words;
    }

    /** Copies an argument into a launch's values, and returns the parameter's own word. */
    long put(int index, @Nullable Object argument, long[] values) throws Scalars.Mismatch {
        copy(argument, sizes[index], values, starts[index]);
        return starts[index];
    }

    /** A small structure, for an image that cannot tell it from a number. */
    static long bits(MemorySegment argument, int bytes) throws Scalars.Mismatch {
        long[] word = new long[1];
        copy(argument, bytes, word, 0);
        return word[0];
    }

    private static void copy(@Nullable Object argument, int bytes, long[] to, int word) throws Scalars.Mismatch {
        if (!(argument instanceof MemorySegment segment) || segment.byteSize() != bytes) {
            throw new Scalars.Mismatch(
                    "expected a MemorySegment of " + bytes + " bytes, but got " + Scalars.describe(argument));
        }
        try {
            MemorySegment.copy(segment, 0, MemorySegment.ofArray(to), (long) word * Long.BYTES, bytes);
        } catch (IllegalStateException closed) {
            throw new Scalars.Mismatch("the segment's arena is closed");
        } catch (WrongThreadException confined) {
            throw new Scalars.Mismatch("the segment is confined to another thread");
        }
    }
}
