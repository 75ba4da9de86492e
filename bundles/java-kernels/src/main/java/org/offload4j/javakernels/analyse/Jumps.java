package org.offload4j.javakernels.analyse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.code.Expression.Operation;
import org.offload4j.javakernels.code.Label;
import org.offload4j.javakernels.code.Place;
import org.offload4j.javakernels.code.Statement;
import org.offload4j.javakernels.code.Statement.If;
import org.offload4j.javakernels.code.Statement.Jump;
import org.offload4j.javakernels.code.Statement.Mark;
import org.offload4j.javakernels.code.Statement.Switch;

/** Simplifies the reader's flat statements, and removes the labels that nothing jumps to. */
final class Jumps {
    private static final int LONGEST_CONDITION = 60;

    private Jumps() {}

    static List<Statement> simplify(List<Statement> body) {
        List<Statement> direct = withoutIdleJumps(unwrap(body));
        Map<Label, Label> shortcuts = new HashMap<>();
        for (int at = 1; at < direct.size(); at++) {
            // A case that only jumps on, as the reader writes each.
            if (direct.get(at - 1) instanceof Mark mark && direct.get(at) instanceof Jump jump) {
                shortcuts.put(mark.label(), jump.label());
            }
        }
        List<Statement> shortened = direct.stream()
                .map(each ->
                        each instanceof Switch ? relabel(each, label -> shortcuts.getOrDefault(label, label)) : each)
                .toList();
        return joinConditions(withoutUnusedLabels(withoutIdleJumps(withoutDeadJumps(withoutUnusedLabels(shortened)))));
    }

    private static List<Statement> unwrap(List<Statement> body) {
        return body.stream()
                .flatMap(each -> each instanceof If(var _, Constant _, List<Statement> then, var _)
                        ? then.stream()
                        : Stream.of(each))
                .toList();
    }

    private static List<Statement> withoutIdleJumps(List<Statement> body) {
        return IntStream.range(0, body.size())
                .filter(at -> !(body.get(at) instanceof Jump jump
                        && labelsAt(body, at + 1, Set.of()).contains(jump.label())))
                .mapToObj(body::get)
                .toList();
    }

    private static List<Statement> withoutDeadJumps(List<Statement> body) {
        return IntStream.range(0, body.size())
                .filter(at -> !(at > 0 && body.get(at) instanceof Jump && body.get(at - 1) instanceof Jump))
                .mapToObj(body::get)
                .toList();
    }

    /** The labels that stand at a position, where those after the list are {@code following}. */
    static Set<Label> labelsAt(List<Statement> body, int position, Set<Label> following) {
        Set<Label> labels = new HashSet<>();
        int at = position;
        for (; at < body.size() && body.get(at) instanceof Mark mark; at++) {
            labels.add(mark.label());
        }
        if (at == body.size()) {
            labels.addAll(following);
        }
        return labels;
    }

    /** The target, if the statement is nothing but a conditional jump. */
    static Optional<Label> branchTarget(Statement statement) {
        return statement instanceof If(var _, var _, List<Statement> then, List<Statement> otherwise)
                        && otherwise.isEmpty()
                        && then.size() == 1
                        && then.getFirst() instanceof Jump jump
                ? Optional.of(jump.label())
                : Optional.empty();
    }

    /** Brings back {@code &&} and {@code ||}. */
    private static List<Statement> joinConditions(List<Statement> body) {
        List<Statement> joined = new ArrayList<>();
        for (int at = 0; at < body.size(); at++) {
            Statement second = body.get(at);
            while (!joined.isEmpty()
                    && joined.getLast() instanceof If first
                    && second instanceof If last
                    && branchTarget(first).isPresent()
                    && branchTarget(last).isPresent()
                    && first.condition().parts().size() < LONGEST_CONDITION) {
                if (branchTarget(first).equals(branchTarget(last))) {
                    second = new If(
                            first.place(),
                            Operation.test(first.condition(), "||", last.condition()),
                            last.then(),
                            List.of());
                } else if (labelsAt(body, at + 1, Set.of())
                        .contains(branchTarget(first).orElseThrow())) {
                    second = new If(
                            first.place(),
                            Operation.test(first.condition().negated(), "&&", last.condition()),
                            last.then(),
                            List.of());
                } else {
                    break;
                }
                joined.removeLast();
            }
            joined.add(second);
        }
        return joined;
    }

    static List<Statement> withoutUnusedLabels(List<Statement> body) {
        return keepLabels(body, Set.copyOf(targetsWithin(body)));
    }

    private static List<Statement> keepLabels(List<Statement> body, Set<Label> used) {
        return body.stream()
                .filter(each -> !(each instanceof Mark mark) || used.contains(mark.label()))
                .map(each -> each.mapBodies(inner -> keepLabels(inner, used)))
                .toList();
    }

    /** A label is listed once for each jump to it. */
    static List<Label> targetsWithin(List<Statement> body) {
        return Statement.all(body).stream()
                .flatMap(each -> each.targets().stream())
                .toList();
    }

    static Set<Label> labelsWithin(List<Statement> body) {
        return Statement.all(body).stream()
                .flatMap(each -> each instanceof Mark mark ? Stream.of(mark.label()) : Stream.empty())
                .collect(Collectors.toSet());
    }

    static Statement relabel(Statement statement, UnaryOperator<Label> change) {
        return switch (statement) {
            case Mark(Place place, Label label) -> new Mark(place, change.apply(label));
            case Jump(Place place, Label label) -> new Jump(place, change.apply(label));
            case Switch(Place place, Expression value, Map<Integer, Label> cases) -> {
                Map<Integer, Label> changed = new LinkedHashMap<>(cases);
                changed.replaceAll((_, label) -> change.apply(label));
                yield new Switch(place, value, changed);
            }
            default ->
                statement.mapBodies(
                        body -> body.stream().map(each -> relabel(each, change)).toList());
        };
    }
}
