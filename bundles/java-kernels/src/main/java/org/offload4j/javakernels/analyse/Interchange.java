package org.offload4j.javakernels.analyse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.offload4j.javakernels.code.Array;
import org.offload4j.javakernels.code.Effects;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Builtin;
import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.code.Expression.Element;
import org.offload4j.javakernels.code.Expression.Operation;
import org.offload4j.javakernels.code.Expression.Read;
import org.offload4j.javakernels.code.Statement;
import org.offload4j.javakernels.code.Statement.Assign;
import org.offload4j.javakernels.code.Statement.Call;
import org.offload4j.javakernels.code.Statement.Counted;
import org.offload4j.javakernels.code.Statement.If;
import org.offload4j.javakernels.code.Statement.Loop;
import org.offload4j.javakernels.code.Type.Primitive;
import org.offload4j.javakernels.code.Variable;

/**
 * Moves a parallel loop inside the loops of its body, so that a CPU computes neighbouring indices in one vector.
 *
 * <p>An inner loop that adds up reals cannot be vectorised, as Java fixes the order of the sum. Across the parallel indices it
 * can. Each piece of the body between the inner loops becomes a loop over a batch of indices, and a variable that
 * lives from one piece to another becomes an array with an element for each.
 */
final class Interchange {
    private static final int BATCH = 64;
    private static final int MOST_ARRAYS = 16;

    private final Counted outer;
    private final Variable start = new Variable("start", Primitive.INT);
    private final Variable stop = new Variable("stop", Primitive.INT);
    private final Set<Variable> varying;
    private final Set<Variable> seen = new HashSet<>();
    private final Map<Variable, Array> arrays = new HashMap<>();

    private Interchange(Counted outer) {
        this.outer = outer;
        varying = Stream.concat(
                        Stream.of(outer.counter()),
                        Statement.all(outer.body()).stream()
                                .filter(each -> !(each instanceof Counted))
                                .flatMap(Effects::assigned))
                .collect(Collectors.toSet());
    }

    static List<Statement> within(List<Statement> statements) {
        return statements.stream()
                .map(each -> each instanceof Counted loop && loop.independent()
                        ? new Interchange(loop).result()
                        : each.mapBodies(Interchange::within))
                .toList();
    }

    private Statement result() {
        if (outer.body().stream().noneMatch(Counted.class::isInstance)
                || !outer.body().stream().allMatch(this::canMoveInto)
                || !findArrays(outer.body())) {
            return outer;
        }
        Expression size = new Builtin(Primitive.INT, "java_min_int", minus(outer.bound(), start), Constant.of(BATCH));
        List<Statement> batch = new ArrayList<>();
        batch.add(new Assign(outer.place(), stop.read(), new Operation(Primitive.INT, "+", start.read(), size)));
        batch.addAll(moveInto(outer.body()));
        batch.add(new Assign(outer.place(), start.read(), stop.read()));
        return new If(
                outer.place(),
                new Builtin(Primitive.INT, "java_fills_vectors", outer.from(), outer.bound()),
                List.of(
                        new Assign(outer.place(), start.read(), outer.from()),
                        new Loop(outer.place(), Operation.test(start.read(), "<", outer.bound()), batch)),
                List.of(outer));
    }

    /** An inner loop must take the same steps for every index, and walk through memory that is adjacent for adjacent indices. */
    private boolean canMoveInto(Statement statement) {
        if (!(statement instanceof Counted inner)) {
            return isPlain(statement);
        }
        return Stream.of(inner.counter().read(), inner.from(), inner.bound())
                        .flatMap(Effects::variablesIn)
                        .noneMatch(varying::contains)
                && expressionsIn(inner.body()).noneMatch(this::isStrided)
                && inner.body().stream().allMatch(this::canMoveInto);
    }

    private static boolean isPlain(Statement statement) {
        return switch (statement) {
            case Assign _ -> true;
            case Call call -> !call.routine().mayThrow;
            case If branch -> branch.children().stream().allMatch(Interchange::isPlain);
            default -> false;
        };
    }

    private boolean isStrided(Expression expression) {
        return expression instanceof Element element
                && element.index().parts().stream()
                        .anyMatch(part -> part instanceof Operation product
                                && product.operator().equals("*")
                                && Effects.variablesIn(product).anyMatch(varying::contains));
    }

    /** Returns whether every variable that several pieces use can be an array. */
    private boolean findArrays(List<Statement> statements) {
        for (List<Statement> piece : pieces(statements)) {
            if (piece.getFirst() instanceof Counted inner) {
                if (!findArrays(inner.body())) {
                    return false;
                }
                continue;
            }
            for (Variable variable : variablesOf(piece)) {
                if (!seen.add(variable)) {
                    if (!(variable.type instanceof Primitive type)) {
                        return false;
                    }
                    arrays.computeIfAbsent(
                            variable, _ -> Array.ofLength(variable.name, type, Array.Space.LOCAL, BATCH));
                }
            }
        }
        return arrays.size() <= MOST_ARRAYS;
    }

    private Set<Variable> variablesOf(List<Statement> piece) {
        return Stream.concat(
                        Statement.all(piece).stream().flatMap(Effects::assigned),
                        expressionsIn(piece).flatMap(Effects::variablesIn))
                .filter(variable -> variable != outer.counter() && varying.contains(variable))
                .collect(Collectors.toSet());
    }

    private static Stream<Expression> expressionsIn(List<Statement> statements) {
        return Statement.all(statements).stream()
                .flatMap(each -> each.expressions().stream())
                .flatMap(each -> each.parts().stream());
    }

    /** Each inner loop by itself, and the runs of statements between them. */
    private static List<List<Statement>> pieces(List<Statement> statements) {
        List<List<Statement>> pieces = new ArrayList<>();
        for (Statement statement : statements) {
            if (pieces.isEmpty()
                    || statement instanceof Counted
                    || pieces.getLast().getFirst() instanceof Counted) {
                pieces.add(new ArrayList<>());
            }
            pieces.getLast().add(statement);
        }
        return pieces;
    }

    private List<Statement> moveInto(List<Statement> statements) {
        return pieces(statements).stream()
                .map(piece -> piece.getFirst() instanceof Counted inner
                        ? inner.mapBodies(this::moveInto)
                        : new Counted(
                                outer.place(),
                                outer.counter(),
                                start.read(),
                                "<",
                                stop.read(),
                                1,
                                false,
                                true,
                                withArrays(piece)))
                .toList();
    }

    private List<Statement> withArrays(List<Statement> statements) {
        List<Statement> changed = new ArrayList<>();
        for (Statement statement : statements) {
            changed.add(statement.mapExpressions(this::withArrays).mapBodies(this::withArrays));
            if (statement instanceof Call call && arrays.containsKey(call.result())) {
                Read result = call.result().read();
                changed.add(new Assign(call.place(), withArrays(result), result));
            }
        }
        return changed;
    }

    private Expression withArrays(Expression expression) {
        Array array = expression instanceof Read(Variable variable) ? arrays.get(variable) : null;
        return array == null
                ? expression.mapOperands(this::withArrays)
                : new Element(array, minus(outer.counter().read(), start));
    }

    private static Expression minus(Expression left, Variable right) {
        return new Operation(Primitive.INT, "-", left, right.read());
    }
}
