package org.offload4j.runtime.kernel;

import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceBuffer;
import org.offload4j.ScalarType;

/** Converts a Java value to the bits of a C scalar, if that loses nothing. */
public final class Scalars {
    /** Says what is wrong with a value, for the caller to add which value it is. */
    public static final class Mismatch extends Exception {
        private static final long serialVersionUID = 1;

        Mismatch(String problem) {
            super(problem, null, false, false);
        }
    }

    private Scalars() {}

    public static long bits(@Nullable Object value, ScalarType type) throws Mismatch {
        // The commonest cases come first, and need no further check.
        if (value instanceof Float number && (type == ScalarType.FLOAT || type == ScalarType.BITS32)) {
            return floatBits(number);
        }
        if (value instanceof Integer number && number >= 0 && holdsEveryPositiveInt(type)) {
            return number;
        }
        return convert(value, type);
    }

    /** A number of bytes. */
    static long size(@Nullable Object value) throws Mismatch {
        if (!(value instanceof Number number) || number.doubleValue() < 1) {
            throw new Mismatch("expected its size in bytes, at least 1, but got " + describe(value));
        }
        return bits(value, ScalarType.INT32);
    }

    private static boolean holdsEveryPositiveInt(ScalarType type) {
        return type.byteSize() >= Integer.BYTES && !isReal(type);
    }

    private static long convert(@Nullable Object value, ScalarType type) throws Mismatch {
        if (isUntyped(type)) {
            return ofUntyped(value, type);
        }
        if (type == ScalarType.BOOL) {
            if (value instanceof Boolean flag) {
                return flag ? 1 : 0;
            }
            throw new Mismatch("expected a Boolean, but got " + describe(value));
        }
        // A chain of tests, since a switch on types costs more than the rest of a launch's checks together.
        if (value instanceof Integer || value instanceof Long || value instanceof Short || value instanceof Byte) {
            return ofInteger(((Number) value).longValue(), type, value);
        }
        if (value instanceof Float number) {
            return ofReal(number, type, value);
        }
        if (value instanceof Double number) {
            return ofReal(number, type, value);
        }
        if (value instanceof Character character) {
            return ofInteger(character, type, value);
        }
        if (value instanceof BigInteger number) {
            if (type == ScalarType.UINT64 && number.signum() > 0 && number.bitLength() == Long.SIZE) {
                return number.longValue();
            }
            return number.bitLength() < Long.SIZE
                    ? ofInteger(number.longValue(), type, value)
                    : ofDecimal(new BigDecimal(number), type, value);
        }
        if (value instanceof BigDecimal number) {
            return ofDecimal(number, type, value);
        }
        throw new Mismatch("expected a number, but got " + describe(value));
    }

    /** Converts as a cast in C does, whatever is lost. */
    static long cast(Number number, ScalarType type) {
        return switch (type) {
            case BOOL -> number.doubleValue() != 0 ? 1 : 0;
            case FLOAT -> floatBits(number.floatValue());
            case DOUBLE -> Double.doubleToRawLongBits(number.doubleValue());
            default -> number.longValue() & (-1L >>> (Long.SIZE - 8 * type.byteSize()));
        };
    }

    private static boolean isUntyped(ScalarType type) {
        return type == ScalarType.BITS8
                || type == ScalarType.BITS16
                || type == ScalarType.BITS32
                || type == ScalarType.BITS64;
    }

    /** The image gives only a size, so the value's own type stands. An integer may fit with or without a sign. */
    private static long ofUntyped(@Nullable Object value, ScalarType type) throws Mismatch {
        if (value instanceof MemorySegment structure) {
            return Aggregates.bits(structure, type.byteSize());
        }
        if (value instanceof Boolean || value instanceof Float || value instanceof Double) {
            ScalarType own = value instanceof Boolean
                    ? ScalarType.BOOL
                    : value instanceof Float ? ScalarType.FLOAT : ScalarType.DOUBLE;
            if (own.byteSize() != type.byteSize()) {
                throw new Mismatch(describe(value) + " does not have " + type.byteSize() + " bytes");
            }
            return bits(value, own);
        }
        boolean negative = value instanceof Number number && number.doubleValue() < 0;
        return bits(
                value,
                switch (type) {
                    case BITS8 -> negative ? ScalarType.INT8 : ScalarType.UINT8;
                    case BITS16 -> negative ? ScalarType.INT16 : ScalarType.UINT16;
                    case BITS32 -> negative ? ScalarType.INT32 : ScalarType.UINT32;
                    default -> negative ? ScalarType.INT64 : ScalarType.UINT64;
                });
    }

    private static long ofInteger(long number, ScalarType type, Object value) throws Mismatch {
        int width = 8 * type.byteSize();
        long mask = -1L >>> (Long.SIZE - width);
        boolean fits = switch (type) {
            case INT8, INT16, INT32, INT64 -> number >> (width - 1) == number >> 63;
            case UINT8, UINT16, UINT32, UINT64 -> number >= 0 && (number & mask) == number;
            // A cast saturates, so the largest long would seem to survive the round trip.
            default -> number != Long.MAX_VALUE && (long) (double) number == number;
        };
        if (!fits) {
            throw lossy(value, type);
        }
        return isReal(type) ? ofReal((double) number, type, value) : number & mask;
    }

    private static long ofReal(double number, ScalarType type, Object value) throws Mismatch {
        if (type == ScalarType.DOUBLE) {
            return Double.doubleToRawLongBits(number);
        }
        if (type == ScalarType.FLOAT && ((float) number == number || Double.isNaN(number))) {
            return floatBits((float) number);
        }
        if (type == ScalarType.FLOAT || !Double.isFinite(number)) {
            throw lossy(value, type);
        }
        return ofDecimal(new BigDecimal(number), type, value);
    }

    private static long ofDecimal(BigDecimal number, ScalarType type, Object value) throws Mismatch {
        double nearest = number.doubleValue();
        if (isReal(type)) {
            if (!Double.isFinite(nearest) || new BigDecimal(nearest).compareTo(number) != 0) {
                throw lossy(value, type);
            }
            return ofReal(nearest, type, value);
        }
        if (Math.abs(nearest) > 0x1p64 || number.stripTrailingZeros().scale() > 0) {
            throw lossy(value, type);
        }
        BigInteger whole = number.toBigInteger();
        if (whole.bitLength() < Long.SIZE) {
            return ofInteger(whole.longValue(), type, value);
        }
        if (type == ScalarType.UINT64 && whole.signum() > 0 && whole.bitLength() == Long.SIZE) {
            return whole.longValue();
        }
        throw lossy(value, type);
    }

    private static boolean isReal(ScalarType type) {
        return type == ScalarType.FLOAT || type == ScalarType.DOUBLE;
    }

    private static long floatBits(float number) {
        return Integer.toUnsignedLong(Float.floatToRawIntBits(number));
    }

    private static Mismatch lossy(Object value, ScalarType type) {
        boolean onlyTheSign = (type == ScalarType.UINT64 && value instanceof Long)
                || (type == ScalarType.UINT32 && value instanceof Integer);
        return new Mismatch(type.cName() + " cannot hold " + describe(value) + " exactly"
                + (onlyTheSign ? "; Kernel.unsigned passes its bits" : ""));
    }

    static String describe(@Nullable Object value) {
        return switch (value) {
            case null -> "null";
            case DeviceBuffer<?> _ -> "a buffer";
            case MemorySegment segment -> "a segment of " + segment.byteSize() + " bytes";
            case Number _, Boolean _ -> "the " + value.getClass().getSimpleName() + " " + value;
            default -> "a value of type " + value.getClass().getSimpleName();
        };
    }
}
