package org.offload4j.runtime.buffer;

import org.offload4j.ScalarType;
import org.offload4j.runtime.device.Errors;

/** The primitive types that buffers hold. */
public enum ElementType {
    BOOLEAN(boolean[].class, ScalarType.BOOL),
    BYTE(byte[].class, ScalarType.INT8),
    CHAR(char[].class, ScalarType.UINT16),
    SHORT(short[].class, ScalarType.INT16),
    INT(int[].class, ScalarType.INT32),
    LONG(long[].class, ScalarType.INT64),
    FLOAT(float[].class, ScalarType.FLOAT),
    DOUBLE(double[].class, ScalarType.DOUBLE);

    private static final ElementType[] ALL = values();

    public final Class<?> arrayType;
    public final ScalarType scalar;
    public final int width;

    ElementType(Class<?> arrayType, ScalarType scalar) {
        this.arrayType = arrayType;
        this.scalar = scalar;
        width = scalar.byteSize();
    }

    public static ElementType of(Class<?> arrayType) {
        for (ElementType type : ALL) {
            if (type.arrayType == arrayType) {
                return type;
            }
        }
        throw Errors.invalid(
                "expected an array of a primitive type, such as float[], not " + arrayType.getSimpleName());
    }

    public long bytesFor(long length) {
        if (length < 0) {
            throw Errors.invalid("a size cannot be negative: " + length);
        }
        if (length > Long.MAX_VALUE >> Integer.numberOfTrailingZeros(width)) {
            throw Errors.invalid("the size of " + length + " elements of " + width + " bytes overflows a long");
        }
        return length * width;
    }

    /** Throws unless a range holds whole elements at their natural addresses. */
    public void checkAligned(long address, long bytes) {
        if (address % width != 0 || bytes % width != 0) {
            throw Errors.invalid("these %d bytes cannot be seen as %s: they must start and end at a multiple of %d"
                    .formatted(bytes, this, width));
        }
    }

    /** Java has no unsigned types, so a sign never stands in the way. */
    public boolean suits(ScalarType target) {
        if (target == scalar || target == ScalarType.OPAQUE || target == ScalarType.BITS64) {
            return true;
        }
        return switch (target) {
            case BOOL, FLOAT, DOUBLE -> false;
            default -> this != BOOLEAN && this != FLOAT && this != DOUBLE && width == target.byteSize();
        };
    }

    @Override
    public String toString() {
        return arrayType.getSimpleName();
    }
}
