package org.offload4j.javakernels.emit;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.code.Type.Primitive;

/** Constants and types, as C writes them. */
final class Literals {
    private Literals() {}

    static String of(Constant constant) {
        Number value = constant.value();
        return switch (constant.type()) {
            case FLOAT -> real(value, "f", "");
            case DOUBLE -> real(value, "", "(double)");
            case LONG -> value.longValue() == Long.MIN_VALUE ? "(-9223372036854775807L - 1)" : value + "L";
            default -> value.intValue() == Integer.MIN_VALUE ? "(-2147483647 - 1)" : value.toString();
        };
    }

    /** Java prints enough digits to tell a number from its neighbours. */
    private static String real(Number value, String suffix, String cast) {
        if (Double.isFinite(value.doubleValue())) {
            return value + suffix;
        }
        return (value.doubleValue() < 0 ? "-" : "") + cast + (Double.isNaN(value.doubleValue()) ? "NAN" : "INFINITY");
    }

    /** A question mark is escaped too, since two may start a trigraph. */
    static String string(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (byte unit : text.getBytes(UTF_8)) {
            boolean plain = unit >= ' ' && unit <= '~' && "\"\\?".indexOf(unit) < 0;
            quoted.append(plain ? Character.toString(unit) : "\\%03o".formatted(unit & 0xff));
        }
        return quoted.append('"').toString();
    }

    /** A boolean is a byte, because a buffer can hold any value where C's bool must be 0 or 1. */
    static String type(Primitive type) {
        return switch (type) {
            case BOOLEAN -> "uint8_t";
            case BYTE -> "int8_t";
            case CHAR -> "uint16_t";
            case SHORT -> "int16_t";
            default -> type.toString();
        };
    }
}
