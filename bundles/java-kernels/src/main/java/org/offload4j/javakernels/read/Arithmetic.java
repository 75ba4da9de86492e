package org.offload4j.javakernels.read;

import static java.util.Objects.requireNonNull;

import java.lang.classfile.Opcode;
import java.util.Map;
import org.offload4j.javakernels.code.Effects;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Builtin;
import org.offload4j.javakernels.code.Expression.Cast;
import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.code.Expression.Operation;
import org.offload4j.javakernels.code.Expression.Prefix;
import org.offload4j.javakernels.code.Expression.Wrapping;
import org.offload4j.javakernels.code.Type.Primitive;

/** Java's operators and conversions, as expressions that mean the same in C. */
final class Arithmetic {
    private static final Map<String, String> OPERATORS = Map.ofEntries(
            Map.entry("ADD", "+"),
            Map.entry("SUB", "-"),
            Map.entry("MUL", "*"),
            Map.entry("DIV", "/"),
            Map.entry("REM", "%"),
            Map.entry("AND", "&"),
            Map.entry("OR", "|"),
            Map.entry("XOR", "^"),
            Map.entry("SHL", "<<"),
            Map.entry("SHR", ">>"),
            Map.entry("USHR", ">>>"));

    private static final Map<String, String> TESTS =
            Map.of("EQ", "==", "NE", "!=", "LT", "<", "GE", ">=", "GT", ">", "LE", "<=");

    private Arithmetic() {}

    /** The operator of an instruction such as {@code iadd}, as Java writes it. */
    static String operator(Opcode opcode) {
        return requireNonNull(OPERATORS.get(opcode.name().substring(1)));
    }

    static Expression binary(String operator, Expression left, Expression right) {
        Primitive type = (Primitive) left.type();
        if (type.isReal()) {
            return real(type, operator, left, right);
        }
        if (left instanceof Constant(var _, Integer a)
                && right instanceof Constant(var _, Integer b)
                && (b != 0 || !operator.matches("[/%]"))) {
            return Constant.of(fold(operator, a, b));
        }
        return switch (operator) {
            case "+", "-", "*" -> new Wrapping(operator, left, right);
            case "<<" -> new Wrapping(operator, left, distance(type, right));
            case ">>>" -> new Wrapping(">>", left, distance(type, right));
            case ">>" -> new Operation(type, operator, left, distance(type, right));
            case "/", "%" ->
                right instanceof Constant(var _, Number divisor) && divisor.longValue() > 0
                        ? new Operation(type, operator, left, right)
                        : new Builtin(
                                type, (operator.equals("/") ? "java_divide_" : "java_remainder_") + type, left, right);
            default -> new Operation(type, operator, left, right);
        };
    }

    /** Constants are folded, so that the length of a local array may be computed from a helper's arguments. */
    private static int fold(String operator, int a, int b) {
        return switch (operator) {
            case "+" -> a + b;
            case "-" -> a - b;
            case "*" -> a * b;
            case "/" -> a / b;
            case "%" -> a % b;
            case "&" -> a & b;
            case "|" -> a | b;
            case "^" -> a ^ b;
            case "<<" -> a << b;
            case ">>" -> a >> b;
            default -> a >>> b;
        };
    }

    private static Expression real(Primitive type, String operator, Expression left, Expression right) {
        return switch (operator) {
            case "%" -> new Builtin(type, type == Primitive.FLOAT ? "fmodf" : "fmod", left, right);
            case "/" ->
                type == Primitive.FLOAT
                        ? new Builtin(type, "java_divide_float", left, right)
                        : new Operation(type, operator, left, right);
            case "*" -> new Builtin(type, "java_rounded", new Operation(type, operator, left, right));
            default -> new Operation(type, operator, term(left), term(right));
        };
    }

    /** A constant that may be zero is hidden from gcc's parser. See offload/java/numbers.h. */
    private static Expression term(Expression value) {
        boolean mayBeZero = value instanceof Constant(var _, Number known)
                ? known.doubleValue() == 0
                : Effects.variablesIn(value).findAny().isEmpty() && !value.readsMemory();
        return mayBeZero ? new Builtin(value.type(), "java_term_" + value.type(), value) : value;
    }

    private static Expression distance(Primitive type, Expression distance) {
        int mask = Byte.SIZE * type.bytes - 1;
        return distance instanceof Constant(var _, Number known)
                ? Constant.of(known.intValue() & mask)
                : new Operation(Primitive.INT, "&", distance, Constant.of(mask));
    }

    static Expression negative(Expression operand) {
        Primitive type = (Primitive) operand.type();
        return type.isReal()
                ? new Prefix("-", operand)
                : binary("-", type == Primitive.INT ? Constant.of(0) : Constant.of(0L), operand);
    }

    static Expression convert(Expression operand, Primitive to) {
        Primitive from = (Primitive) operand.type();
        if (from == to) {
            return operand;
        }
        if (from.isReal() && !to.isReal()) {
            return new Builtin(to, "java_" + from + "_to_" + to, operand);
        }
        return to == Primitive.FLOAT
                ? MathMethods.narrowed(operand).orElseGet(() -> new Cast(to, operand))
                : new Cast(to, operand);
    }

    /** The condition of a branch such as {@code if_icmplt}. */
    static Expression comparison(Opcode opcode, Expression left, Expression right) {
        return Operation.test(left, test(opcode), right);
    }

    /** The condition of a branch such as {@code iflt}, after an instruction such as {@code fcmpg}. */
    static Expression comparison(Opcode opcode, Value.Ordering ordering) {
        String test = test(opcode);
        boolean takenForNan =
                ((Primitive) ordering.left().type()).isReal() && test.startsWith(ordering.nanIsGreater() ? ">" : "<");
        if (takenForNan) {
            String opposite = (test.startsWith("<") ? ">" : "<") + (test.endsWith("=") ? "" : "=");
            return new Prefix("!", Operation.test(ordering.left(), opposite, ordering.right()));
        }
        return Operation.test(ordering.left(), test, ordering.right());
    }

    private static String test(Opcode opcode) {
        return requireNonNull(TESTS.get(opcode.name().substring(opcode.name().length() - 2)));
    }
}
