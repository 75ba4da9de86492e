package org.offload4j.javakernels.emit;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.offload4j.javakernels.code.Array;
import org.offload4j.javakernels.code.Effects;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Element;
import org.offload4j.javakernels.code.Statement;
import org.offload4j.javakernels.code.Statement.Clear;
import org.offload4j.javakernels.code.Statement.Parallel;
import org.offload4j.javakernels.code.Statement.Point;
import org.offload4j.javakernels.code.Variable;

/** Finds what some statements use, so that it can be declared before them. C++ lets no jump pass a declaration with a value. */
final class Declarations {
    final Set<Variable> variables = new LinkedHashSet<>();
    final Set<Array> arrays = new LinkedHashSet<>();

    Declarations(List<Statement> body) {
        Set<Array> lanes = new HashSet<>();
        for (Statement statement : Statement.all(body)) {
            Effects.assigned(statement).forEach(variables::add);
            for (Expression expression : statement.expressions()) {
                Effects.variablesIn(expression).forEach(variables::add);
                expression.parts().forEach(part -> {
                    if (part instanceof Element element) {
                        arrays.add(element.array());
                    }
                });
            }
            switch (statement) {
                case Clear clear -> arrays.add(clear.array());
                case Point point -> arrays.addAll(List.of(point.pointer(), point.source()));
                case Parallel loop -> loop.sum().ifPresent(sum -> lanes.add(sum.lanes()));
                default -> {}
            }
        }
        arrays.removeAll(lanes);
    }

    /** Declares all but the parameters and the tables. */
    void write(Collection<Variable> parameters, Expressions c, Lines lines) {
        for (Array array : arrays) {
            if (array.isPointer()) {
                lines.add(Expressions.pointerType(array) + c.name(array) + ";");
            } else if (array.space == Array.Space.LOCAL || array.space == Array.Space.SHARED) {
                lines.add((array.space == Array.Space.SHARED ? "OFFLOAD_SHARED " : "") + storage(array, c) + ";");
            }
        }
        variables.stream()
                .filter(variable -> !parameters.contains(variable))
                .collect(Collectors.groupingBy(
                        variable -> variable.type, LinkedHashMap::new, Collectors.mapping(c::name, joining(", "))))
                .forEach((type, list) -> lines.add(c.type(type) + " " + list + ";"));
    }

    /** C has no empty arrays. */
    static String storage(Array array, Expressions c) {
        return c.type(array.element) + " " + c.name(array) + "[" + Math.max(1, array.bytes() / array.element.bytes)
                + "]";
    }
}
