package org.offload4j.shell.data;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.regex.Pattern;
import org.offload4j.OffloadException;
import org.offload4j.ScalarType;
import org.offload4j.shell.Problems;

/** Reads one value of a C type. A real is rounded to the nearest that the type has, and an integer must be exact. */
public final class Numbers {
    private static final Pattern DECIMAL = Pattern.compile("[+-]?(\\d+(\\.\\d*)?|\\.\\d+)(e[+-]?\\d{1,9})?");
    private static final Pattern SMALL = Pattern.compile("\\d{1,9}");
    private static final Pattern HEXADECIMAL = Pattern.compile("[+-]?0x[0-9a-f]+");

    private Numbers() {}

    /** Returns a {@code Boolean}, {@code Float}, {@code Double} or {@code BigInteger}. */
    public static Object parse(String text, ScalarType type) {
        String lower = text.strip().toLowerCase(Locale.ROOT);
        return switch (type) {
            case BOOL -> bool(text, lower);
            case FLOAT -> Float.valueOf((float) real(text, lower, type));
            case DOUBLE -> Double.valueOf(real(text, lower, type));
            case INT8, INT16, INT32, INT64 -> integer(text, lower, type, true);
            case UINT8, UINT16, UINT32, UINT64, OPAQUE -> integer(text, lower, type, false);
            case BITS8, BITS16, BITS32, BITS64 -> untyped(text, lower, type);
        };
    }

    /** The image gives only a size, so the way in which the number is written decides. */
    private static Object untyped(String text, String lower, ScalarType type) {
        if (lower.matches("[+-]?(\\d+|0x.*)") || type.byteSize() < Float.BYTES) {
            return integer(text, lower, type, lower.startsWith("-"));
        }
        return parse(text, type == ScalarType.BITS32 ? ScalarType.FLOAT : ScalarType.DOUBLE);
    }

    private static boolean bool(String text, String lower) {
        return switch (lower) {
            case "true", "1" -> true;
            case "false", "0" -> false;
            default -> throw Problems.invalid("'" + text + "' is not true, false, 1 or 0");
        };
    }

    private static double real(String text, String lower, ScalarType type) {
        if (lower.equals("nan")) {
            return Double.NaN;
        }
        if (lower.matches("[+-]?inf(inity)?")) {
            return lower.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        }
        if (!DECIMAL.matcher(lower).matches()) {
            throw notANumber(text);
        }
        double value = type == ScalarType.FLOAT ? Float.parseFloat(lower) : Double.parseDouble(lower);
        if (Double.isInfinite(value) || (value == 0 && new BigDecimal(lower).signum() != 0)) {
            throw Problems.invalid(text + " is out of range for " + type.cName());
        }
        return value;
    }

    private static BigInteger integer(String text, String lower, ScalarType type, boolean signed) {
        // Such a number fits every type of its size, and BigDecimal takes a new JVM 15 ms to initialise.
        if (type.byteSize() >= Integer.BYTES && SMALL.matcher(lower).matches()) {
            return BigInteger.valueOf(Integer.parseInt(lower));
        }
        BigDecimal value;
        if (HEXADECIMAL.matcher(lower).matches()) {
            value = new BigDecimal(new BigInteger(lower.replace("0x", ""), 16));
        } else if (DECIMAL.matcher(lower).matches()) {
            value = new BigDecimal(lower).stripTrailingZeros();
        } else {
            throw notANumber(text);
        }
        if (value.scale() > 0) {
            throw Problems.invalid(text + " is not a whole number");
        }
        BigInteger limit = BigInteger.ONE.shiftLeft(8 * type.byteSize() - (signed ? 1 : 0));
        BigInteger least = signed ? limit.negate() : BigInteger.ZERO;
        BigInteger most = limit.subtract(BigInteger.ONE);
        if (value.compareTo(new BigDecimal(least)) < 0 || value.compareTo(new BigDecimal(most)) > 0) {
            throw Problems.invalid("%s is out of range for %s (%s to %s)".formatted(text, type.cName(), least, most));
        }
        // Inside brackets, Gogo turns an integer that is too large for a long into the nearest double.
        if (lower.contains(".") && value.abs().doubleValue() >= 0x1p53) {
            throw Problems.invalid(text + " may have been rounded; write whole numbers with commas, as in 1,2,3");
        }
        return value.toBigIntegerExact();
    }

    private static OffloadException notANumber(String text) {
        return Problems.invalid("'" + text + "' is not a number");
    }
}
