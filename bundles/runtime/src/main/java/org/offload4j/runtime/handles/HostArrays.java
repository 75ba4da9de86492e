package org.offload4j.runtime.handles;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import org.offload4j.runtime.buffer.ElementType;
import org.offload4j.runtime.device.Errors;

/** Shows primitive arrays as segments. The JDK has no segment over a {@code boolean[]}, so those go through bytes. */
final class HostArrays {
    /** The JVM refuses the last few lengths below the largest int. */
    private static final int LONGEST = Integer.MAX_VALUE - 8;

    private HostArrays() {}

    static <A> A create(Class<A> arrayType, long length) {
        if (length > LONGEST) {
            throw Errors.invalid(length + " elements do not fit in an array; download slices, or to a MemorySegment");
        }
        return arrayType.cast(Array.newInstance(arrayType.getComponentType(), (int) length));
    }

    static MemorySegment segmentOf(Object array) {
        return switch (array) {
            case byte[] a -> MemorySegment.ofArray(a);
            case char[] a -> MemorySegment.ofArray(a);
            case short[] a -> MemorySegment.ofArray(a);
            case int[] a -> MemorySegment.ofArray(a);
            case long[] a -> MemorySegment.ofArray(a);
            case float[] a -> MemorySegment.ofArray(a);
            case double[] a -> MemorySegment.ofArray(a);
            case boolean[] a -> bytesOf(a, 0, a.length);
            default -> throw Errors.invalid(array.getClass().getSimpleName() + " is not an array of a primitive type");
        };
    }

    static MemorySegment segmentOf(Object array, int offset, long length) {
        long width = ElementType.of(array.getClass()).width;
        int size = Array.getLength(array);
        if (offset < 0 || length < 0 || length > (long) size - offset) {
            throw Errors.invalid(
                    "%d elements at %d are out of range for an array of %d".formatted(length, offset, size));
        }
        return array instanceof boolean[] booleans
                ? bytesOf(booleans, offset, (int) length)
                : segmentOf(array).asSlice(offset * width, length * width);
    }

    private static MemorySegment bytesOf(boolean[] booleans, int offset, int length) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = (byte) (booleans[offset + i] ? 1 : 0);
        }
        return MemorySegment.ofArray(bytes);
    }

    /** Makes what was written to an array's {@link #segmentOf segment} show in the array. */
    static void writeBack(MemorySegment segment, Object array, int offset) {
        if (array instanceof boolean[] booleans) {
            for (int i = 0; i < segment.byteSize(); i++) {
                booleans[offset + i] = segment.get(JAVA_BYTE, i) != 0;
            }
        }
    }
}
