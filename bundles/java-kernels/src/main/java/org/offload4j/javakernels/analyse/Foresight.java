package org.offload4j.javakernels.analyse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.offload4j.javakernels.code.Effects;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Builtin;
import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.code.Expression.Element;
import org.offload4j.javakernels.code.Expression.Operation;
import org.offload4j.javakernels.code.Expression.Read;
import org.offload4j.javakernels.code.Expression.Wrapping;
import org.offload4j.javakernels.code.Statement;
import org.offload4j.javakernels.code.Statement.Assign;
import org.offload4j.javakernels.code.Statement.CheckIndex;
import org.offload4j.javakernels.code.Statement.Counted;
import org.offload4j.javakernels.code.Type.Primitive;
import org.offload4j.javakernels.code.Variable;

/** Copies a counted loop without the checks of those indices that can be foreseen before it, and gathers the conditions for that. */
final class Foresight {
    private static final int LARGEST_INDEX = 64;

    private final Set<Variable> assignedOnce;
    private final Set<Variable> assignedInLoop;
    private final Map<Variable, Affine> known = new HashMap<>();

    /** The counters of the loops around the statement that is being copied. */
    private final Map<Variable, Affine.Range> ranges = new HashMap<>();

    private final Set<Expression> conditions = new LinkedHashSet<>();
    private final Counted copy;
    private boolean removedCheck;

    Foresight(Counted loop, Set<Variable> assignedOnce) {
        this.assignedOnce = assignedOnce;
        assignedInLoop =
                Statement.all(List.of(loop)).stream().flatMap(Effects::assigned).collect(Collectors.toSet());
        copy = copy(loop, loop.from(), loop.bound());
    }

    /** What must hold just before the loop for the copy to do what the loop does. It is empty if the copy saves no check. */
    Optional<Expression> guard() {
        return conditions.stream().filter(_ -> removedCheck).reduce((left, right) -> Operation.test(left, "&&", right));
    }

    Counted copy() {
        return copy;
    }

    private Counted copy(Counted loop, Expression from, Expression bound) {
        Affine.Range range = Affine.Range.of(from, loop.test(), bound);
        if (loop.mayWrap()) {
            boolean up = loop.step() > 0;
            conditions.add(
                    up
                            ? Operation.test(range.greatest(), "<=", Constant.of(Integer.MAX_VALUE - loop.step()))
                            : Operation.test(range.least(), ">=", Constant.of(Integer.MIN_VALUE - loop.step())));
        }
        ranges.put(loop.counter(), range);
        List<Statement> body = copy(loop.body());
        ranges.remove(loop.counter());
        // A later loop may have the same counter, with other values.
        known.values().removeIf(form -> form.strides().containsKey(loop.counter()));
        return new Counted(
                loop.place(),
                loop.counter(),
                loop.from(),
                loop.test(),
                loop.bound(),
                loop.step(),
                false,
                loop.independent(),
                body);
    }

    private List<Statement> copy(List<Statement> statements) {
        List<Statement> copies = new ArrayList<>();
        for (Statement statement : statements) {
            if (statement instanceof CheckIndex(var _, Element element)
                    && foresee(element).isPresent()) {
                removedCheck = true;
            } else if (statement instanceof Counted inner
                    && invariant(inner.from()).isPresent()
                    && invariant(inner.bound()).isPresent()) {
                copies.add(copy(
                        inner,
                        invariant(inner.from()).orElseThrow(),
                        invariant(inner.bound()).orElseThrow()));
            } else {
                copies.add(statement.mapExpressions(this::withExactIndices).mapBodies(this::copy));
            }
            if (statement instanceof Assign(var _, Read(Variable variable), Expression value)
                    && assignedOnce.contains(variable)) {
                affine(value).ifPresent(form -> known.put(variable, form));
            }
        }
        return copies;
    }

    private Expression withExactIndices(Expression expression) {
        if (expression instanceof Element element) {
            Optional<Affine> index = foresee(element);
            if (index.isPresent()) {
                boolean isCounter = element.index() instanceof Read(Variable variable) && ranges.containsKey(variable);
                return new Element(
                        element.array(),
                        isCounter ? element.index() : index.get().exact());
            }
        }
        return expression.mapOperands(this::withExactIndices);
    }

    /** If an element's index can be foreseen, this adds the condition that it is in range. */
    private Optional<Affine> foresee(Element element) {
        Expression length = element.array().length;
        Optional<Affine> index = isSteady(length) ? affine(element.index()) : Optional.empty();
        index.ifPresent(form -> conditions.add(
                new Builtin(Primitive.INT, "java_within", form.least(ranges), form.greatest(ranges), length)));
        return index;
    }

    private Optional<Expression> invariant(Expression expression) {
        return affine(expression).filter(Affine::isInvariant).map(Affine::base);
    }

    private Optional<Affine> affine(Expression expression) {
        if (expression.type() != Primitive.INT) {
            return Optional.empty();
        } else if (isSteady(expression)) {
            return Optional.of(Affine.invariant(expression));
        }
        Optional<Affine> form = switch (expression) {
            case Read(Variable variable) when ranges.containsKey(variable) -> Optional.of(Affine.counter(variable));
            case Read(Variable variable) -> Optional.ofNullable(known.get(variable));
            case Wrapping(String operator, Expression left, Expression right) ->
                affine(left).flatMap(a -> affine(right).flatMap(b -> combine(operator, a, b)));
            default -> Optional.empty();
        };
        return form.filter(each -> each.size() <= LARGEST_INDEX);
    }

    private static Optional<Affine> combine(String operator, Affine left, Affine right) {
        return switch (operator) {
            case "+", "-" -> Optional.of(left.with(operator, right));
            case "*" ->
                right.isInvariant()
                        ? Optional.of(left.times(right.base()))
                        : left.isInvariant() ? Optional.of(right.times(left.base())) : Optional.empty();
            case "<<" ->
                right.isInvariant()
                        ? Optional.of(left.times(new Wrapping("<<", Constant.of(1), right.base())))
                        : Optional.empty();
            default -> Optional.empty();
        };
    }

    /** Whether it has one value throughout the loop, and can be computed before it. A division cannot, as its check is inside. */
    private boolean isSteady(Expression expression) {
        return expression.parts().stream().noneMatch(part -> switch (part) {
            case Element _ -> true;
            case Read(Variable variable) -> assignedInLoop.contains(variable);
            case Builtin(var _, String name, var _) -> name.matches("java_(divide|remainder)_(int|long)");
            default -> false;
        });
    }
}
