package org.offload4j.javakernels.analyse;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.offload4j.javakernels.code.Effects;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.code.Expression.Operation;
import org.offload4j.javakernels.code.Expression.Read;
import org.offload4j.javakernels.code.Expression.Wrapping;
import org.offload4j.javakernels.code.Label;
import org.offload4j.javakernels.code.Statement;
import org.offload4j.javakernels.code.Statement.Assign;
import org.offload4j.javakernels.code.Statement.Counted;
import org.offload4j.javakernels.code.Statement.Loop;
import org.offload4j.javakernels.code.Type.Primitive;
import org.offload4j.javakernels.code.Variable;

/** Recognises the loops that step an int towards a bound that stays the same. */
final class CountedLoops {
    private final List<Label> allJumps;

    private CountedLoops(List<Statement> body) {
        allJumps = Jumps.targetsWithin(body);
    }

    static List<Statement> find(List<Statement> body) {
        return new CountedLoops(body).within(body);
    }

    private List<Statement> within(List<Statement> statements) {
        List<Statement> found = new ArrayList<>();
        for (Statement each : statements) {
            Statement statement = each.mapBodies(this::within);
            found.add(statement instanceof Loop loop ? counted(loop, found).orElse(loop) : statement);
        }
        return found;
    }

    /** Takes the counter's first assignment from the statements before, if it is the last of them. */
    private Optional<Statement> counted(Loop loop, List<Statement> before) {
        if (!(loop.condition() instanceof Operation(var _, String test, Read counter, Expression bound))
                || counter.type() != Primitive.INT
                || loop.body().isEmpty()
                || !(loop.body().getLast()
                        instanceof
                        Assign(
                                var _,
                                Expression target,
                                Wrapping(String sign, Expression old, Constant(var _, Integer size))))
                || !target.equals(counter)
                || !old.equals(counter)
                || !sign.matches("[-+]")) {
            return Optional.empty();
        }
        int step = sign.equals("+") ? size : -size;
        List<Statement> body = loop.body().subList(0, loop.body().size() - 1);
        Set<Variable> assigned =
                Statement.all(body).stream().flatMap(Effects::assigned).collect(Collectors.toCollection(HashSet::new));
        if (step == 0
                || step == Integer.MIN_VALUE
                || !test.matches(step > 0 ? "<=?" : ">=?")
                || !assigned.add(counter.variable())
                || bound.readsMemory()
                || Effects.variablesIn(bound).anyMatch(assigned::contains)
                || isEnteredByJump(body)) {
            return Optional.empty();
        }
        Expression from = counter;
        if (!before.isEmpty()
                && before.getLast() instanceof Assign first
                && first.target().equals(counter)
                && !first.value().readsMemory()
                && !first.value().parts().contains(counter)) {
            from = first.value();
            before.removeLast();
        }
        boolean mayWrap = Math.abs(step) > 1 || test.endsWith("=");
        return Optional.of(
                new Counted(loop.place(), counter.variable(), from, test, bound, step, mayWrap, false, body));
    }

    private boolean isEnteredByJump(List<Statement> body) {
        Set<Label> inner = Jumps.labelsWithin(body);
        return allJumps.stream().filter(inner::contains).count()
                > Jumps.targetsWithin(body).stream().filter(inner::contains).count();
    }
}
