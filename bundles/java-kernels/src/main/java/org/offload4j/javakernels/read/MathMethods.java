package org.offload4j.javakernels.read;

import java.lang.classfile.TypeKind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Builtin;
import org.offload4j.javakernels.code.Expression.Cast;
import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.code.Type.Primitive;

/**
 * The JDK's methods that have a better form on a device than their bytecode. All others are translated as a user's helpers
 * are. So {@code Math.sin} becomes the JDK's own {@code StrictMath.sin}, which keeps the error that Java documents.
 */
final class MathMethods {
    private static final Set<String> EXACT = Set.of("sqrt", "floor", "ceil", "rint", "fma");

    private static final Set<String> ESTIMATED = Set.of(
            "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "exp", "expm1", "log",
            "log10", "log1p", "pow", "cbrt", "hypot");

    private static final Map<String, String> BITS = Map.of(
            "floatToRawIntBits",
            "java_bits_of_float",
            "intBitsToFloat",
            "java_float_of_bits",
            "doubleToRawLongBits",
            "java_bits_of_double",
            "longBitsToDouble",
            "java_double_of_bits",
            "float16ToFloat",
            "java_float_of_half",
            "floatToFloat16",
            "java_half_of_float");

    private MathMethods() {}

    static Optional<Expression> call(Method method, List<Expression> arguments, boolean fast) {
        String name = method.name();
        Primitive type = Primitive.of(TypeKind.from(method.resultType())).widened();
        if (BITS.containsKey(name)) {
            return Optional.of(new Builtin(type, BITS.get(name), arguments));
        }
        if (method.owner != Math.class && method.owner != StrictMath.class) {
            return Optional.empty();
        }
        String suffix = type == Primitive.FLOAT ? "f" : "";
        boolean mayEstimate = method.owner == Math.class;
        if (name.equals("min") || name.equals("max")) {
            return Optional.of(new Builtin(type, "java_" + name + "_" + type, arguments));
        } else if (name.equals("abs") && type.isReal()) {
            return Optional.of(new Builtin(type, "fabs" + suffix, arguments));
        } else if (name.equals("pow") && arguments.getLast().equals(Constant.of(2.0))) {
            return Optional.of(new Builtin(type, "java_square", arguments.getFirst()));
        } else if (EXACT.contains(name) || (mayEstimate && fast && ESTIMATED.contains(name))) {
            return Optional.of(new Builtin(type, name + suffix, arguments));
        } else if (mayEstimate && (name.equals("exp") || name.equals("log"))) {
            return Optional.of(new Builtin(type, "java_" + name, arguments));
        }
        return Optional.empty();
    }

    /** The form in floats of a call whose result is cast to float, if that is exact or fast maths allows it. */
    static Optional<Expression> narrowed(Expression call) {
        if (!(call instanceof Builtin(var _, String name, List<Expression> arguments))
                || !(ESTIMATED.contains(name) || name.matches("sqrt|floor|ceil|rint"))) {
            return Optional.empty();
        }
        List<Expression> floats = arguments.stream()
                .flatMap(argument -> asFloat(argument).stream())
                .toList();
        return floats.size() == arguments.size()
                ? Optional.of(
                        new Builtin(Primitive.FLOAT, name.equals("sqrt") ? "java_sqrt_float" : name + "f", floats))
                : Optional.empty();
    }

    private static Optional<Expression> asFloat(Expression widened) {
        return switch (widened) {
            case Cast(var _, Expression operand) when operand.type() == Primitive.FLOAT -> Optional.of(operand);
            case Constant(var _, Double value)
            when (double) value.floatValue() == value -> Optional.of(Constant.of(value.floatValue()));
            default -> Optional.empty();
        };
    }
}
