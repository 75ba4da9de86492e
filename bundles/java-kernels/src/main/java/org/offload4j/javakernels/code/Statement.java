package org.offload4j.javakernels.code;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.offload4j.javakernels.code.Expression.Component;
import org.offload4j.javakernels.code.Expression.Element;
import org.offload4j.javakernels.code.Expression.Read;
import org.offload4j.javakernels.code.Type.Primitive;

/** A step of a kernel. The reader makes no {@link Loop} or {@link Counted}, and an {@link If} only around a jump or a throw. */
public sealed interface Statement {
    Place place();

    record Mark(Place place, Label label) implements Statement {}

    record Jump(Place place, Label label) implements Statement {}

    /** Without a matching case it goes on with the next statement. */
    record Switch(Place place, Expression value, Map<Integer, Label> cases) implements Statement {}

    record If(Place place, Expression condition, List<Statement> then, List<Statement> otherwise)
            implements Statement {}

    record Loop(Place place, Expression condition, List<Statement> body) implements Statement {}

    /**
     * {@code for (counter = from; counter TEST bound; counter += step)}, whose body changes neither counter nor bound.
     *
     * @param mayWrap whether the step can take the counter beyond the ints
     * @param independent whether no run of the body uses what another writes
     */
    record Counted(
            Place place,
            Variable counter,
            Expression from,
            String test,
            Expression bound,
            int step,
            boolean mayWrap,
            boolean independent,
            List<Statement> body)
            implements Statement {}

    /**
     * A call of {@code Work.forEach} or {@code Work.sum}. The body is the loop over one strip of indices.
     *
     * @param sizes the number of indices in each of one or two dimensions
     */
    record Parallel(Place place, List<Expression> sizes, Strip strip, Optional<Sum> sum, List<Statement> body)
            implements Statement {}

    record Strip(Variable row, Variable first, Variable end) {
        public Strip() {
            this(
                    new Variable("row", Primitive.INT),
                    new Variable("first", Primitive.INT),
                    new Variable("end", Primitive.INT));
        }
    }

    /** The body adds each term to the element of {@code lanes} for its place in the strip. */
    record Sum(Array lanes, Array result) {}

    /** The target is a {@link Read}, a {@link Component} of one, or an {@link Element}. */
    record Assign(Place place, Expression target, Expression value) implements Statement {}

    record Point(Place place, Array pointer, Array source) implements Statement {}

    /** Where a local or shared array is made. */
    record Clear(Place place, Array array) implements Statement {}

    record Call(Place place, Variable result, Routine routine, List<Expression> arguments) implements Statement {}

    record Atomic(Place place, Variable result, String function, Element target, List<Expression> operands)
            implements Statement {}

    /** A barrier, or a block-wide function that replaces a variable's value. */
    record Meet(Place place, String function, Optional<Variable> value) implements Statement {}

    record CheckIndex(Place place, Element element) implements Statement {}

    /** The text is the class's name and then any message, in which a % and a type's descriptor stand for each value. */
    record Throw(Place place, String text, List<Expression> values) implements Statement {}

    record Return(Place place, Expression value) implements Statement {}

    /** The statements directly within this one. */
    default List<Statement> children() {
        return switch (this) {
            case If s ->
                Stream.concat(s.then().stream(), s.otherwise().stream()).toList();
            case Loop s -> s.body();
            case Counted s -> s.body();
            case Parallel s -> s.body();
            default -> List.of();
        };
    }

    default Statement mapBodies(UnaryOperator<List<Statement>> change) {
        return switch (this) {
            case If s -> new If(s.place(), s.condition(), change.apply(s.then()), change.apply(s.otherwise()));
            case Loop s -> new Loop(s.place(), s.condition(), change.apply(s.body()));
            case Counted s ->
                new Counted(
                        s.place(),
                        s.counter(),
                        s.from(),
                        s.test(),
                        s.bound(),
                        s.step(),
                        s.mayWrap(),
                        s.independent(),
                        change.apply(s.body()));
            case Parallel s -> new Parallel(s.place(), s.sizes(), s.strip(), s.sum(), change.apply(s.body()));
            default -> this;
        };
    }

    /** Changes this statement's own expressions, its target among them, and not those of its children. */
    default Statement mapExpressions(UnaryOperator<Expression> change) {
        UnaryOperator<List<Expression>> all = some -> some.stream().map(change).toList();
        return switch (this) {
            case Mark _, Jump _, Point _, Clear _, Meet _ -> this;
            case Switch s -> new Switch(s.place(), change.apply(s.value()), s.cases());
            case If s -> new If(s.place(), change.apply(s.condition()), s.then(), s.otherwise());
            case Loop s -> new Loop(s.place(), change.apply(s.condition()), s.body());
            case Counted s ->
                new Counted(
                        s.place(),
                        s.counter(),
                        change.apply(s.from()),
                        s.test(),
                        change.apply(s.bound()),
                        s.step(),
                        s.mayWrap(),
                        s.independent(),
                        s.body());
            case Parallel s -> new Parallel(s.place(), all.apply(s.sizes()), s.strip(), s.sum(), s.body());
            case Assign s -> new Assign(s.place(), change.apply(s.target()), change.apply(s.value()));
            case Call s -> new Call(s.place(), s.result(), s.routine(), all.apply(s.arguments()));
            case Atomic s ->
                new Atomic(
                        s.place(),
                        s.result(),
                        s.function(),
                        (Element) change.apply(s.target()),
                        all.apply(s.operands()));
            case CheckIndex s -> new CheckIndex(s.place(), (Element) change.apply(s.element()));
            case Throw s -> new Throw(s.place(), s.text(), all.apply(s.values()));
            case Return s -> new Return(s.place(), change.apply(s.value()));
        };
    }

    default List<Expression> expressions() {
        List<Expression> all = new ArrayList<>();
        mapExpressions(expression -> {
            all.add(expression);
            return expression;
        });
        return all;
    }

    /** The labels that this statement itself jumps to. */
    default Collection<Label> targets() {
        return switch (this) {
            case Jump s -> List.of(s.label());
            case Switch s -> s.cases().values();
            default -> List.of();
        };
    }

    /** The statements and all within them, in the order in which they are written. */
    static List<Statement> all(List<Statement> statements) {
        List<Statement> all = new ArrayList<>();
        collect(statements, all);
        return all;
    }

    private static void collect(List<Statement> statements, List<Statement> all) {
        for (Statement statement : statements) {
            all.add(statement);
            collect(statement.children(), all);
        }
    }
}
