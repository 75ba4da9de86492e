package org.offload4j.javakernels.emit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.offload4j.javakernels.code.Array;
import org.offload4j.javakernels.code.Effects;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.code.Expression.Element;
import org.offload4j.javakernels.code.Expression.Operation;
import org.offload4j.javakernels.code.Expression.Wrapping;
import org.offload4j.javakernels.code.Label;
import org.offload4j.javakernels.code.Routine;
import org.offload4j.javakernels.code.Statement;
import org.offload4j.javakernels.code.Statement.Assign;
import org.offload4j.javakernels.code.Statement.Atomic;
import org.offload4j.javakernels.code.Statement.Call;
import org.offload4j.javakernels.code.Statement.CheckIndex;
import org.offload4j.javakernels.code.Statement.Clear;
import org.offload4j.javakernels.code.Statement.Counted;
import org.offload4j.javakernels.code.Statement.If;
import org.offload4j.javakernels.code.Statement.Jump;
import org.offload4j.javakernels.code.Statement.Loop;
import org.offload4j.javakernels.code.Statement.Mark;
import org.offload4j.javakernels.code.Statement.Meet;
import org.offload4j.javakernels.code.Statement.Parallel;
import org.offload4j.javakernels.code.Statement.Point;
import org.offload4j.javakernels.code.Statement.Return;
import org.offload4j.javakernels.code.Statement.Switch;
import org.offload4j.javakernels.code.Statement.Throw;
import org.offload4j.javakernels.code.Type.Primitive;
import org.offload4j.javakernels.code.Variable;

/** Writes the statements of one function. */
final class Statements {
    /** The fault record's room for a text, less that for its values. */
    private static final int LONGEST_TEXT = 200;

    private final Lines lines;
    private final Names names;
    private final Expressions c;
    private final int allPhases;
    private int phases;
    private int places;

    Statements(Lines lines, Names names, int allPhases) {
        this.allPhases = allPhases;
        this.lines = lines;
        this.names = names;
        c = new Expressions(names);
    }

    /** The launches that a parallel loop takes. */
    static int phasesOf(Parallel loop) {
        return loop.sum().isPresent() ? 3 : 1;
    }

    /** The places at which a work-item can wait in it. See offload/java/blocks.h. */
    static int placesOf(Meet meet) {
        return meet.value().isPresent() ? 2 : 1;
    }

    void write(List<Statement> statements) {
        write(statements, Set.of());
    }

    /** @param exits the labels that {@code break} would reach */
    private void write(List<Statement> statements, Set<Label> exits) {
        for (int at = 0; at < statements.size(); at++) {
            Set<Label> next = at + 1 < statements.size() && statements.get(at + 1) instanceof Mark mark
                    ? Set.of(mark.label())
                    : Set.of();
            Statement statement = statements.get(at);
            switch (statement) {
                case Mark mark -> lines.add(label(mark.label()) + ":;");
                case If branch -> branch(branch, exits);
                case Loop loop -> block(loop, "while (" + c.of(loop.condition()) + ")", next);
                case Counted loop -> block(loop, head(loop), next);
                case Parallel loop -> parallel(loop);
                case Switch choice -> {
                    lines.open(choice.place(), "switch (" + c.of(choice.value()) + ")");
                    choice.cases()
                            .forEach((value, target) -> lines.add(
                                    "case " + c.of(Constant.of((int) value)) + ": goto " + label(target) + ";"));
                    lines.close();
                }
                default -> lines.statement(statement.place(), simple(statement, exits));
            }
        }
    }

    private void block(Statement loop, String head, Set<Label> exits) {
        lines.open(head);
        write(loop.children(), exits);
        lines.close();
    }

    private void branch(If branch, Set<Label> exits) {
        if (branch.then().isEmpty() && !branch.otherwise().isEmpty()) {
            branch(new If(branch.place(), branch.condition().negated(), branch.otherwise(), List.of()), exits);
            return;
        }
        String head = "if (" + c.of(branch.condition()) + ")";
        List<Statement> children = branch.children();
        if (branch.otherwise().isEmpty()
                && children.size() == 1
                && (children.getFirst() instanceof Jump || children.getFirst() instanceof Throw)) {
            lines.statement(children.getFirst().place(), head + " " + simple(children.getFirst(), exits));
            return;
        }
        if (head.contains("java_within")) {
            lines.open(head.replace(" && ", " &&\n    "));
        } else {
            lines.open(branch.place(), head);
        }
        write(branch.then(), exits);
        if (!branch.otherwise().isEmpty()) {
            lines.reopen("else");
            write(branch.otherwise(), exits);
        }
        lines.close();
    }

    private String head(Counted loop) {
        String counter = c.name(loop.counter());
        String step = loop.mayWrap()
                ? counter + " = " + c.of(new Wrapping("+", loop.counter().read(), Constant.of(loop.step())))
                : counter + (loop.step() == 1 ? "++" : " += " + loop.step());
        return "%sfor (%s = %s; %s; %s)"
                .formatted(
                        loop.independent() && Effects.storesOnlyLast(loop.body()) ? "JAVA_INDEPENDENT " : "",
                        counter,
                        c.of(loop.from()),
                        c.of(Operation.test(loop.counter().read(), loop.test(), loop.bound())),
                        step);
    }

    /** Each launch runs one phase, and ends there. It comes to later code only if the loop was skipped or has ended. */
    private void parallel(Parallel loop) {
        String sizes = c.list(loop.sizes());
        String strips =
                (loop.sizes().size() == 1 ? "JAVA_FOR_STRIPS" : "JAVA_FOR_STRIPS_2D") + "(strip, " + sizes + ")";
        if (allPhases == 1) {
            strips(loop, strips);
            return;
        }
        lines.open("if (java_phase == " + phases++ + ")");
        if (loop.sum().isEmpty()) {
            strips(loop, strips);
        } else {
            Statement.Sum sum = loop.sum().get();
            String lanes = c.name(sum.lanes());
            String type = sum.lanes().element.isReal() ? "double" : "uint64_t";
            lines.open("JAVA_FOR_STRIPS_2D(lanes, java_tiles(" + sizes + "), JAVA_LANES)");
            lines.add(c.type(sum.lanes().element) + " " + lanes + "[JAVA_LANES];");
            lines.add("JAVA_CLEAR_LANES(" + lanes + ");");
            strips(loop, "JAVA_FOR_TERMS(strip, lanes, " + sizes + ")");
            lines.add("JAVA_KEEP_LANES(" + type + ", " + lanes + ", lanes);");
            lines.close();
            nextPhase();
            lines.add("JAVA_ADD_GROUPS(" + type + ", " + sizes + ")");
            nextPhase();
            lines.add("JAVA_ADD_TOTAL(%s, %s, %s)"
                    .formatted(type, c.type(sum.result().element), c.address(sum.result())));
        }
        lines.close();
        lines.add("if (java_phase < " + phases + ") return;");
    }

    private void nextPhase() {
        lines.reopen("else if (java_phase == " + phases++ + ")");
    }

    private void strips(Parallel loop, String head) {
        Statement.Strip strip = loop.strip();
        lines.open(head);
        lines.add("%s = strip.row, %s = strip.first, %s = strip.end;"
                .formatted(c.name(strip.row()), c.name(strip.first()), c.name(strip.end())));
        write(loop.body());
        lines.close();
    }

    private String simple(Statement statement, Set<Label> exits) {
        return switch (statement) {
            case Jump(var _, Label target) -> exits.contains(target) ? "break;" : "goto " + label(target) + ";";
            case Assign(var _, Expression target, Expression value) -> c.place(target) + " = " + c.of(value) + ";";
            case Point(var _, Array pointer, Array source) ->
                "%s = (%s)%s, %s = %s;"
                        .formatted(
                                c.name(pointer),
                                Expressions.pointerType(pointer),
                                c.name(source),
                                c.of(pointer.length),
                                c.of(source.length));
            case Clear(var _, Array array)
            when array.space == Array.Space.SHARED -> "/* " + c.name(array) + " was cleared at the start. */";
            case Clear(var _, Array array) -> "JAVA_CLEAR(" + c.name(array) + ", " + c.of(array.length) + ");";
            case Call call -> call(call);
            case Atomic(var _, Variable result, String function, Element target, List<Expression> operands) ->
                "%s = %s(&%s, %s);".formatted(c.name(result), function, c.place(target), c.list(operands));
            case Meet meet -> meet(meet);
            case CheckIndex(var _, Element element) ->
                "JAVA_CHECK(" + c.of(element.index()) + ", " + c.of(element.array().length) + ");";
            case Throw failure -> failure(failure);
            case Return(var _, Expression value) -> "return " + c.of(value) + ";";
            default -> throw new AssertionError(statement);
        };
    }

    private String meet(Meet meet) {
        int first = places + 1;
        places += placesOf(meet);
        return meet.value()
                .map(value -> "JAVA_ACROSS(%d, %d, %s, %s, %s);"
                        .formatted(first, places, meet.function(), value.type, c.name(value)))
                .orElse("JAVA_BARRIER(" + first + ");");
    }

    private String call(Call call) {
        Routine routine = call.routine();
        String arguments = Stream.concat(
                        Stream.of("java_item").filter(_ -> routine.mayThrow),
                        call.arguments().stream().map(c::of))
                .collect(joining(", "));
        return c.name(call.result()) + " = " + names.of(routine, routine.place.method()) + "(" + arguments + ");"
                + (routine.mayThrow ? " JAVA_RETHROW();" : "");
    }

    private String failure(Throw failure) {
        Stream<String> values = failure.values().stream()
                .map(value -> ((Primitive) value.type()).isReal()
                        ? "java_bits_of_" + value.type() + "(" + c.of(value) + ")"
                        : c.of(value));
        String text = failure.text();
        while (text.getBytes(UTF_8).length > LONGEST_TEXT) {
            text = text.substring(0, Math.min(LONGEST_TEXT, text.offsetByCodePoints(text.length(), -1)));
        }
        return Stream.concat(values, Stream.generate(() -> "0"))
                .limit(4)
                .collect(joining(", ", "JAVA_THROW(" + Literals.string(text) + ", ", ");"));
    }

    private String label(Label label) {
        return names.of(label, "label");
    }
}
