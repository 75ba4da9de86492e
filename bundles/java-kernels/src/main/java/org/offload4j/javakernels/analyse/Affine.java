package org.offload4j.javakernels.analyse;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Builtin;
import org.offload4j.javakernels.code.Expression.Cast;
import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.code.Expression.Operation;
import org.offload4j.javakernels.code.Expression.Wrapping;
import org.offload4j.javakernels.code.Type.Primitive;
import org.offload4j.javakernels.code.Variable;

/**
 * An int that is a base plus a stride for each of some loops' counters. The base and the strides are the same throughout
 * those loops.
 *
 * <p>Java's ints are exact modulo 2<sup>32</sup>, and so are the base and the strides. So if their sum is taken in longs and
 * is a valid index, then it is the index that Java computes, even if that overflowed on the way.
 */
record Affine(Expression base, Map<Variable, Expression> strides) {
    private static final Constant ZERO = Constant.of(0);
    private static final Constant ONE = Constant.of(1);

    static Affine invariant(Expression value) {
        return new Affine(value, Map.of());
    }

    static Affine counter(Variable counter) {
        return new Affine(ZERO, Map.of(counter, ONE));
    }

    boolean isInvariant() {
        return strides.isEmpty();
    }

    int size() {
        return base.parts().size()
                + strides.values().stream()
                        .mapToInt(stride -> stride.parts().size())
                        .sum();
    }

    /** The operator is + or -. */
    Affine with(String operator, Affine other) {
        Map<Variable, Expression> all = new LinkedHashMap<>(strides);
        other.strides.forEach(
                (counter, stride) -> all.put(counter, apply(operator, all.getOrDefault(counter, ZERO), stride)));
        return new Affine(apply(operator, base, other.base), all);
    }

    Affine times(Expression factor) {
        Map<Variable, Expression> all = new LinkedHashMap<>(strides);
        all.replaceAll((_, stride) -> apply("*", stride, factor));
        return new Affine(apply("*", base, factor), all);
    }

    private static Expression apply(String operator, Expression left, Expression right) {
        boolean product = operator.equals("*");
        if (left instanceof Constant(var _, Number a) && right instanceof Constant(var _, Number b)) {
            return Constant.of(
                    product
                            ? a.intValue() * b.intValue()
                            : operator.equals("+") ? a.intValue() + b.intValue() : a.intValue() - b.intValue());
        } else if (product && (left.equals(ZERO) || right.equals(ZERO))) {
            return ZERO;
        } else if (right.equals(product ? ONE : ZERO)) {
            return left;
        }
        return !operator.equals("-") && left.equals(product ? ONE : ZERO) ? right : new Wrapping(operator, left, right);
    }

    /** The value in longs, which cannot overflow, so that a compiler sees how it moves with each counter. */
    Expression exact() {
        return sum((counter, stride) -> stride.equals(ONE)
                ? wide(counter.read())
                : new Operation(Primitive.LONG, "*", wide(counter.read()), stride));
    }

    Expression least(Map<Variable, Range> ranges) {
        return extreme(ranges, "java_least", Range::least);
    }

    Expression greatest(Map<Variable, Range> ranges) {
        return extreme(ranges, "java_greatest", Range::greatest);
    }

    private Expression extreme(Map<Variable, Range> ranges, String function, Function<Range, Expression> end) {
        return sum((counter, stride) -> {
            Range range = requireNonNull(ranges.get(counter));
            return stride.equals(ONE)
                    ? end.apply(range)
                    : new Builtin(Primitive.LONG, function, stride, range.least(), range.greatest());
        });
    }

    private Expression sum(BiFunction<Variable, Expression, Expression> term) {
        Stream<Expression> terms = strides.entrySet().stream().map(each -> term.apply(each.getKey(), each.getValue()));
        return Stream.concat(terms, Stream.of(base).filter(each -> !each.equals(ZERO)))
                .reduce((left, right) -> new Operation(Primitive.LONG, "+", left, right))
                .orElse(ZERO);
    }

    private static Expression wide(Expression value) {
        return value instanceof Constant(var _, Number known)
                ? Constant.of(known.longValue())
                : new Cast(Primitive.LONG, value);
    }

    /** The values that a counter can have in its loop's body, as longs. */
    record Range(Expression least, Expression greatest) {
        static Range of(Expression from, String test, Expression bound) {
            boolean up = test.startsWith("<");
            Expression last =
                    test.endsWith("=") ? wide(bound) : new Operation(Primitive.LONG, up ? "-" : "+", wide(bound), ONE);
            return up ? new Range(wide(from), last) : new Range(last, wide(from));
        }
    }
}
