package org.offload4j.javakernels.emit;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.offload4j.javakernels.code.Array;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Builtin;
import org.offload4j.javakernels.code.Expression.Cast;
import org.offload4j.javakernels.code.Expression.Component;
import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.code.Expression.Element;
import org.offload4j.javakernels.code.Expression.Operation;
import org.offload4j.javakernels.code.Expression.Prefix;
import org.offload4j.javakernels.code.Expression.Read;
import org.offload4j.javakernels.code.Expression.Wrapping;
import org.offload4j.javakernels.code.Type;
import org.offload4j.javakernels.code.Type.Primitive;
import org.offload4j.javakernels.code.Type.Struct;
import org.offload4j.javakernels.code.Variable;

/** Writes expressions, with parentheses wherever C's order of operators is not the familiar one. */
final class Expressions {
    private final Names names;

    Expressions(Names names) {
        this.names = names;
    }

    String of(Expression expression) {
        return switch (expression) {
            case Constant constant -> Literals.of(constant);
            case Read(Variable variable) -> name(variable);
            case Element element ->
                element.array().element == Primitive.BOOLEAN ? "(" + place(element) + " != 0)" : place(element);
            case Component(Expression record, Type.Member member) ->
                of(record) + "." + member((Struct) record.type(), member);
            case Wrapping wrapping -> "(" + wrapping.type() + ")(" + unsigned(wrapping) + ")";
            case Operation(var _, String operator, Expression left, Expression right) ->
                operand(left, operator, true) + " " + operator + " " + operand(right, operator, false);
            case Prefix(String operator, Expression operand) -> operator + tight(operand);
            case Cast(Primitive to, Expression operand) -> "(" + Literals.type(to) + ")" + tight(operand);
            case Builtin(var _, String name, List<Expression> arguments) -> name + "(" + list(arguments) + ")";
        };
    }

    /** The target of an assignment. */
    String place(Expression target) {
        return target instanceof Element(Array array, Expression index)
                ? address(array) + "[" + of(index) + "]"
                : of(target);
    }

    String list(List<Expression> expressions) {
        return expressions.stream().map(this::of).collect(joining(", "));
    }

    String name(Variable variable) {
        return names.of(variable, variable.name);
    }

    String name(Array array) {
        return names.of(array, array.name);
    }

    String address(Array array) {
        boolean declaredAsBool =
                array.element == Primitive.BOOLEAN && array.space == Array.Space.GLOBAL && !array.isPointer();
        return declaredAsBool ? "((" + pointerType(array) + ")" + name(array) + ")" : name(array);
    }

    static String pointerType(Array array) {
        String space = switch (array.space) {
            case GLOBAL -> "__global ";
            case SHARED -> "__local ";
            case TABLE -> "__constant ";
            case LOCAL -> "";
        };
        return space + Literals.type(array.element) + " *";
    }

    String type(Type type) {
        return switch (type) {
            case Primitive primitive -> Literals.type(primitive);
            case Struct struct -> "struct " + names.of(struct, struct.name().replaceFirst(".*[.$]", ""));
        };
    }

    static String member(Struct struct, Type.Member member) {
        return member.name().matches("[A-Za-z][A-Za-z0-9]*")
                ? member.name() + "_"
                : "member_" + struct.members().indexOf(member);
    }

    /** A tree of wrapping operators needs only one cast back. C converts the right operand of each by itself. */
    private String unsigned(Wrapping wrapping) {
        String operator = wrapping.operator();
        String left = wrapping.left() instanceof Wrapping inner
                ? enclose(unsigned(inner), !binds(inner.operator(), operator, true))
                : (wrapping.type() == Primitive.INT ? "(uint32_t)" : "(uint64_t)") + tight(wrapping.left());
        String right = wrapping.right() instanceof Wrapping inner
                ? enclose(unsigned(inner), !binds(inner.operator(), operator, false))
                : operand(wrapping.right(), operator, false);
        return left + " " + operator + " " + right;
    }

    private String operand(Expression operand, String operator, boolean isLeft) {
        return enclose(of(operand), operand instanceof Operation inner && !binds(inner.operator(), operator, isLeft));
    }

    private String tight(Expression operand) {
        String text = of(operand);
        return enclose(text, operand instanceof Operation || text.startsWith("-"));
    }

    private static boolean binds(String inner, String outer, boolean isLeft) {
        int rank = rank(inner);
        return rank > 0
                && rank(outer) > 0
                && (rank > rank(outer) || (isLeft && rank == rank(outer) && !inner.matches("[<>=!].*|\\|\\|")));
    }

    /** Zero for the operators that always get parentheses. */
    private static int rank(String operator) {
        return switch (operator) {
            case "*", "/", "%" -> 5;
            case "+", "-" -> 4;
            case "<", "<=", ">", ">=", "==", "!=" -> 3;
            case "&&" -> 2;
            case "||" -> 1;
            default -> 0;
        };
    }

    private static String enclose(String text, boolean needed) {
        return needed ? "(" + text + ")" : text;
    }
}
