package org.offload4j.javakernels.code;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.offload4j.javakernels.code.Type.Primitive;

/** A computation that has no effect and cannot fail. The checks that it needs are statements before it. */
public sealed interface Expression {
    Type type();

    record Constant(Primitive type, Number value) implements Expression {
        public static Constant of(int value) {
            return new Constant(Primitive.INT, value);
        }

        /** Takes any boxed primitive. */
        public static Constant of(Object value) {
            return switch (value) {
                case Boolean flag -> of(flag ? 1 : 0);
                case Character character -> of((int) character);
                case Long number -> new Constant(Primitive.LONG, number);
                case Float number -> new Constant(Primitive.FLOAT, number);
                case Double number -> new Constant(Primitive.DOUBLE, number);
                default -> of(((Number) value).intValue());
            };
        }
    }

    record Read(Variable variable) implements Expression {
        @Override
        public Type type() {
            return variable.type.widened();
        }
    }

    record Element(Array array, Expression index) implements Expression {
        @Override
        public Type type() {
            return array.element.widened();
        }
    }

    record Component(Expression record, Type.Member member) implements Expression {
        @Override
        public Type type() {
            return member.type().widened();
        }
    }

    /** An integer operator that C must do without a sign: {@code + - * <<}, and {@code >>} for Java's {@code >>>}. */
    record Wrapping(String operator, Expression left, Expression right) implements Expression {
        @Override
        public Type type() {
            return left.type();
        }
    }

    /** An operator of C, on operands for which it does what is wanted. A comparison gives an int. */
    record Operation(Type type, String operator, Expression left, Expression right) implements Expression {
        private static final Map<String, String> OPPOSITES =
                Map.of("==", "!=", "!=", "==", "<", ">=", ">=", "<", ">", "<=", "<=", ">");

        public static Operation test(Expression left, String operator, Expression right) {
            return new Operation(Primitive.INT, operator, left, right);
        }
    }

    /** C's {@code !}, or its {@code -} on a real. */
    record Prefix(String operator, Expression operand) implements Expression {
        @Override
        public Type type() {
            return operand.type();
        }
    }

    record Cast(Primitive to, Expression operand) implements Expression {
        @Override
        public Type type() {
            return to.widened();
        }
    }

    /** A function of offload.h or offload/java.h. */
    record Builtin(Type type, String name, List<Expression> arguments) implements Expression {
        public Builtin(Type type, String name, Expression... arguments) {
            this(type, name, List.of(arguments));
        }
    }

    /** The opposite of a condition. With a NaN, {@code a >= b} is not the opposite of {@code a < b}. */
    default Expression negated() {
        return switch (this) {
            case Prefix(String operator, Expression operand) when operator.equals("!") -> operand;
            case Operation(var _, String operator, Expression left, Expression right)
            when operator.matches("&&|\\|\\|") ->
                Operation.test(left.negated(), operator.equals("&&") ? "||" : "&&", right.negated());
            case Operation(var _, String operator, Expression left, Expression right)
            when Operation.OPPOSITES.containsKey(operator)
                    && (operator.matches("[=!]=") || !((Primitive) left.type()).isReal()) ->
                Operation.test(left, requireNonNull(Operation.OPPOSITES.get(operator)), right);
            default -> new Prefix("!", this);
        };
    }

    default List<Expression> operands() {
        return switch (this) {
            case Constant _, Read _ -> List.of();
            case Element e -> List.of(e.index());
            case Component e -> List.of(e.record());
            case Wrapping e -> List.of(e.left(), e.right());
            case Operation e -> List.of(e.left(), e.right());
            case Prefix e -> List.of(e.operand());
            case Cast e -> List.of(e.operand());
            case Builtin e -> e.arguments();
        };
    }

    default Expression mapOperands(UnaryOperator<Expression> change) {
        return switch (this) {
            case Constant _, Read _ -> this;
            case Element e -> new Element(e.array(), change.apply(e.index()));
            case Component e -> new Component(change.apply(e.record()), e.member());
            case Wrapping e -> new Wrapping(e.operator(), change.apply(e.left()), change.apply(e.right()));
            case Operation e -> new Operation(e.type(), e.operator(), change.apply(e.left()), change.apply(e.right()));
            case Prefix e -> new Prefix(e.operator(), change.apply(e.operand()));
            case Cast e -> new Cast(e.to(), change.apply(e.operand()));
            case Builtin e ->
                new Builtin(
                        e.type(), e.name(), e.arguments().stream().map(change).toList());
        };
    }

    /** This and all that is within it. */
    default List<Expression> parts() {
        List<Expression> all = new ArrayList<>(List.of(this));
        for (int i = 0; i < all.size(); i++) {
            all.addAll(all.get(i).operands());
        }
        return all;
    }

    default boolean readsMemory() {
        return parts().stream().anyMatch(Element.class::isInstance);
    }
}
