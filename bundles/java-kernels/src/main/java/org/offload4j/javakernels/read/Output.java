package org.offload4j.javakernels.read;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.offload4j.javakernels.code.Array;
import org.offload4j.javakernels.code.Effects;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Component;
import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.code.Expression.Element;
import org.offload4j.javakernels.code.Expression.Read;
import org.offload4j.javakernels.code.Place;
import org.offload4j.javakernels.code.Statement;
import org.offload4j.javakernels.code.Statement.Assign;
import org.offload4j.javakernels.code.Statement.CheckIndex;
import org.offload4j.javakernels.code.Statement.Point;
import org.offload4j.javakernels.code.Type;
import org.offload4j.javakernels.code.Type.Primitive;
import org.offload4j.javakernels.code.Variable;

/** The statements of one kernel or routine, as they are read. */
final class Output {
    private List<Statement> statements = new ArrayList<>();

    /** Variables with one assignment. A read of one can be put off, whatever statements come in between. */
    private final Set<Variable> settled = new HashSet<>();

    /** Whether it uses what only a kernel's own body can reach, so that it cannot be a routine. */
    boolean needsKernel;

    void add(Statement statement) {
        if (!(statement instanceof CheckIndex check && wasJustChecked(check.element()))) {
            statements.add(statement);
        }
    }

    /** As in {@code y[i] += x[i]}, which loads and then stores. */
    private boolean wasJustChecked(Element element) {
        return statements.reversed().stream()
                .takeWhile(CheckIndex.class::isInstance)
                .anyMatch(each -> ((CheckIndex) each).element().equals(element));
    }

    List<Statement> statements() {
        return statements;
    }

    /** Returns the statements that a step adds, and keeps them out of the list. */
    List<Statement> nested(Runnable step) {
        List<Statement> outer = statements;
        statements = new ArrayList<>();
        step.run();
        List<Statement> inner = statements;
        statements = outer;
        return inner;
    }

    Variable settled(String name, Type type) {
        Variable variable = new Variable(name, type);
        settled.add(variable);
        return variable;
    }

    Array parameter(String name, Primitive element) {
        Array array = Array.ofAnyLength(name, element, Array.Space.GLOBAL);
        Effects.variablesIn(array.length).forEach(settled::add);
        return array;
    }

    /** Computes an expression now, unless no later statement can change its value. */
    Expression keep(Expression expression, String name, Place place) {
        if (isSettled(expression)) {
            return expression;
        }
        Variable variable = settled(name, expression.type());
        add(new Assign(place, variable.read(), expression));
        return variable.read();
    }

    Value keep(Value value, String name, Place place) {
        return switch (value) {
            case Value.Scalar(Expression expression) -> new Value.Scalar(keep(expression, name, place));
            case Value.Reference(Array array)
            when array.isPointer() -> {
                Value copy = variableFor(value, name, place);
                add(assignment(copy, value, place));
                yield copy;
            }
            default -> value;
        };
    }

    private boolean isSettled(Expression expression) {
        return switch (expression) {
            case Constant _ -> true;
            case Read(Variable variable) -> settled.contains(variable);
            case Component component -> isSettled(component.record());
            default -> false;
        };
    }

    /** A variable or a pointer that can be assigned such a value again and again. */
    static Value variableFor(Value value, String name, Place place) {
        return switch (value) {
            case Value.Scalar(Expression expression) -> new Value.Scalar(new Variable(name, expression.type()).read());
            case Value.Reference(Array array) ->
                new Value.Reference(Array.ofAnyLength(name, array.element, array.space));
            default -> throw Refusals.misuse(place, value);
        };
    }

    static Statement assignment(Value variable, Value value, Place place) {
        if (variable instanceof Value.Scalar(Expression target)
                && value instanceof Value.Scalar(Expression source)
                && target.type().equals(source.type())) {
            return new Assign(place, target, source);
        }
        if (variable instanceof Value.Reference(Array pointer)
                && value instanceof Value.Reference(Array source)
                && pointer.element == source.element) {
            if (pointer.space != source.space) {
                throw place.refuse(
                        "one variable for both " + pointer.space.description + " and " + source.space.description,
                        "give each a variable of its own, or pass each to a helper method");
            }
            pointer.pointAt(source);
            return new Point(place, pointer, source);
        }
        throw Refusals.misuse(place, value);
    }
}
