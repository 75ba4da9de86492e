package org.offload4j.shell.data;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.offload4j.ScalarType;

/** Moves values of a C type between text and memory. */
public final class Elements {
    private Elements() {}

    /** The Java type with the same bits. */
    public static ValueLayout layout(ScalarType type) {
        return switch (type) {
            case BOOL -> ValueLayout.JAVA_BOOLEAN;
            case INT8, UINT8, OPAQUE, BITS8 -> JAVA_BYTE;
            case INT16, UINT16, BITS16 -> JAVA_SHORT_UNALIGNED;
            case INT32, UINT32, BITS32 -> JAVA_INT_UNALIGNED;
            case INT64, UINT64, BITS64 -> JAVA_LONG_UNALIGNED;
            case FLOAT -> JAVA_FLOAT_UNALIGNED;
            case DOUBLE -> JAVA_DOUBLE_UNALIGNED;
        };
    }

    public static void store(String text, ScalarType type, MemorySegment data, long index) {
        Object parsed = Numbers.parse(text, type);
        Number value = parsed instanceof Boolean flag ? Integer.valueOf(flag ? 1 : 0) : (Number) parsed;
        switch (type) {
            case BOOL, INT8, UINT8, OPAQUE, BITS8 -> data.setAtIndex(JAVA_BYTE, index, value.byteValue());
            case INT16, UINT16, BITS16 -> data.setAtIndex(JAVA_SHORT_UNALIGNED, index, value.shortValue());
            case INT32, UINT32, BITS32 -> data.setAtIndex(JAVA_INT_UNALIGNED, index, value.intValue());
            case INT64, UINT64, BITS64 -> data.setAtIndex(JAVA_LONG_UNALIGNED, index, value.longValue());
            case FLOAT -> data.setAtIndex(JAVA_FLOAT_UNALIGNED, index, value.floatValue());
            case DOUBLE -> data.setAtIndex(JAVA_DOUBLE_UNALIGNED, index, value.doubleValue());
        }
    }

    public static String format(ScalarType type, MemorySegment data, long index) {
        return switch (type) {
            case BOOL -> String.valueOf(data.getAtIndex(JAVA_BYTE, index) != 0);
            case INT8 -> String.valueOf(data.getAtIndex(JAVA_BYTE, index));
            case UINT8, OPAQUE, BITS8 -> String.valueOf(Byte.toUnsignedInt(data.getAtIndex(JAVA_BYTE, index)));
            case INT16 -> String.valueOf(data.getAtIndex(JAVA_SHORT_UNALIGNED, index));
            case UINT16, BITS16 -> String.valueOf(Short.toUnsignedInt(data.getAtIndex(JAVA_SHORT_UNALIGNED, index)));
            case INT32 -> String.valueOf(data.getAtIndex(JAVA_INT_UNALIGNED, index));
            case UINT32, BITS32 -> Integer.toUnsignedString(data.getAtIndex(JAVA_INT_UNALIGNED, index));
            case INT64 -> String.valueOf(data.getAtIndex(JAVA_LONG_UNALIGNED, index));
            case UINT64, BITS64 -> Long.toUnsignedString(data.getAtIndex(JAVA_LONG_UNALIGNED, index));
            case FLOAT -> String.valueOf(data.getAtIndex(JAVA_FLOAT_UNALIGNED, index));
            case DOUBLE -> String.valueOf(data.getAtIndex(JAVA_DOUBLE_UNALIGNED, index));
        };
    }
}
