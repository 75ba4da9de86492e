package org.offload4j.javakernels.analyse;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.code.Label;
import org.offload4j.javakernels.code.Statement;
import org.offload4j.javakernels.code.Statement.If;
import org.offload4j.javakernels.code.Statement.Jump;
import org.offload4j.javakernels.code.Statement.Loop;
import org.offload4j.javakernels.code.Statement.Mark;
import org.offload4j.javakernels.code.Statement.Parallel;

/**
 * Finds {@code if}, {@code else} and {@code while} among the jumps. It only puts braces around statements and never reorders
 * them. C can jump into and out of braces, so any jump that fits no pattern simply stays.
 */
final class Structure {
    /** Compilers limit the nesting of braces. */
    private static final int DEEPEST = 32;

    private final List<Statement> flat;
    private final Set<Label> following;
    private final int depth;
    private final Map<Label, Integer> positions = new HashMap<>();
    private final Map<Label, Integer> lastJumps = new HashMap<>();
    private final List<Statement> found = new ArrayList<>();

    /** @param following the labels that a jump may go to in place of reaching the end of the statements */
    private Structure(List<Statement> flat, Set<Label> following, int depth) {
        this.flat = flat;
        this.following = following;
        this.depth = depth;
        following.forEach(label -> positions.put(label, flat.size()));
        for (int at = 0; at < flat.size(); at++) {
            if (flat.get(at) instanceof Mark mark) {
                positions.put(mark.label(), at);
            }
            for (Label target : Jumps.targetsWithin(List.of(flat.get(at)))) {
                lastJumps.put(target, at);
            }
        }
    }

    static List<Statement> of(List<Statement> body) {
        List<Statement> flat =
                Jumps.simplify(body.stream().map(Structure::ofLambda).toList());
        return Jumps.withoutUnusedLabels(new Structure(flat, Set.of(), 0).find());
    }

    private static Statement ofLambda(Statement statement) {
        return statement instanceof Parallel
                ? statement.mapBodies(strip -> List.of(strip.getFirst().mapBodies(Structure::of)))
                : statement;
    }

    private List<Statement> find() {
        if (depth > DEEPEST) {
            return flat;
        }
        for (int at = 0; at < flat.size(); ) {
            Statement statement = flat.get(at);
            int target = Jumps.branchTarget(statement).map(positions::get).orElse(-1);
            if (statement instanceof Mark head && lastJumps.getOrDefault(head.label(), -1) > at) {
                at = loop(at, head);
            } else if (target > at) {
                at = branch(at, (If) statement, target);
            } else {
                found.add(statement);
                at++;
            }
        }
        if (!found.isEmpty() && found.getLast() instanceof Jump last && following.contains(last.label())) {
            found.removeLast();
        }
        return found;
    }

    /** Returns the position after the loop. */
    private int loop(int start, Mark head) {
        int end = requireNonNull(lastJumps.get(head.label())) + 1;
        Set<Label> after = Jumps.labelsAt(flat, end, following);
        List<Statement> body = new ArrayList<>(flat.subList(start + 1, end));
        Statement last = body.getLast();
        Label exit = new Label();
        if (!(last instanceof Jump)) {
            body.add(new Jump(last.place(), exit));
        }
        Statement first = body.getFirst();
        Optional<Label> leaves = Jumps.branchTarget(first)
                .filter(label ->
                        label != head.label() && !Jumps.labelsWithin(body).contains(label));
        Expression condition =
                leaves.isPresent() ? ((If) body.removeFirst()).condition().negated() : Constant.of(1);
        found.add(head);
        found.add(new Loop(first.place(), condition, within(body, Set.of(head.label()))));
        leaves.filter(label -> !after.contains(label)).ifPresent(label -> found.add(new Jump(first.place(), label)));
        if (!(last instanceof Jump)) {
            found.add(new Mark(last.place(), exit));
        }
        return end;
    }

    /** Returns the position after the {@code if} and its {@code else}. */
    private int branch(int start, If skip, int target) {
        int end = flat.get(target - 1) instanceof Jump over && target - 1 > start
                ? Math.max(target, positions.getOrDefault(over.label(), target))
                : target;
        Set<Label> after = Jumps.labelsAt(flat, end, following);
        List<Statement> then = within(flat.subList(start + 1, target), after);
        found.add(new If(skip.place(), skip.condition().negated(), then, within(flat.subList(target, end), after)));
        return end;
    }

    private List<Statement> within(List<Statement> statements, Set<Label> next) {
        return new Structure(statements, next, depth + 1).find();
    }
}
