package org.offload4j.javakernels.analyse;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.offload4j.javakernels.code.Array;
import org.offload4j.javakernels.code.Effects;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Element;
import org.offload4j.javakernels.code.Expression.Read;
import org.offload4j.javakernels.code.KernelCode;
import org.offload4j.javakernels.code.Label;
import org.offload4j.javakernels.code.Routine;
import org.offload4j.javakernels.code.Statement;
import org.offload4j.javakernels.code.Statement.Assign;
import org.offload4j.javakernels.code.Statement.Counted;
import org.offload4j.javakernels.code.Statement.If;
import org.offload4j.javakernels.code.Statement.Meet;
import org.offload4j.javakernels.code.Variable;

/** Gives flat statements their structure, and then each counted loop a second copy without the checks that can be made before it. */
public final class Analysis {
    /** Each level of loops may double the code, so only this many do. */
    private static final int MOST_DOUBLINGS = 3;

    /** A larger loop hardly notices its checks, and a copy would only slow the compiler. */
    private static final int HEAVIEST_COPIED_LOOP = 300;

    private final Set<Variable> assignedOnce = new HashSet<>();

    private Analysis(List<Variable> parameters, List<Statement> body) {
        Set<Variable> seen = new HashSet<>(parameters);
        Statement.all(body).stream().flatMap(Effects::assigned).forEach(variable -> {
            if (seen.add(variable)) {
                assignedOnce.add(variable);
            } else {
                assignedOnce.remove(variable);
            }
        });
    }

    public static List<Statement> of(List<Variable> parameters, List<Statement> flat) {
        List<Statement> counted = CountedLoops.find(Structure.of(flat));
        return Interchange.within(new Analysis(parameters, counted).withCopies(counted, MOST_DOUBLINGS));
    }

    /** The arrays of which a kernel of one {@code Work.forEach} is sure to write the element at each index. */
    public static Set<Array> filledBy(KernelCode kernel) {
        Counted loop =
                (Counted) Structure.of(kernel.body()).getLast().children().getFirst();
        if (!Jumps.targetsWithin(loop.body()).isEmpty()) {
            return Set.of();
        }
        return loop.body().stream()
                .flatMap(each -> each instanceof Assign(var _, Element(Array array, Read(Variable index)), var _)
                                && index == loop.counter()
                        ? Stream.of(array)
                        : Stream.empty())
                .collect(Collectors.toSet());
    }

    private List<Statement> withCopies(List<Statement> statements, int doublings) {
        return statements.stream().map(each -> withCopies(each, doublings)).toList();
    }

    private Statement withCopies(Statement statement, int doublings) {
        if (doublings > 0 && statement instanceof Counted loop && mayBeCopied(loop)) {
            Foresight foresight = new Foresight(loop, assignedOnce);
            Optional<Expression> guard = foresight.guard();
            if (guard.isPresent()) {
                Map<Label, Label> fresh = Jumps.labelsWithin(loop.body()).stream()
                        .collect(Collectors.toMap(label -> label, _ -> new Label()));
                Statement unchecked = Jumps.relabel(foresight.copy(), label -> fresh.getOrDefault(label, label));
                UnaryOperator<List<Statement>> deeper = body -> withCopies(body, doublings - 1);
                return new If(
                        loop.place(),
                        guard.get(),
                        List.of(unchecked.mapBodies(deeper)),
                        List.of(loop.mapBodies(deeper)));
            }
        }
        return statement.mapBodies(body -> withCopies(body, doublings));
    }

    /** The work-items of a block could take different copies, and would then not meet at the same barrier. */
    private static boolean mayBeCopied(Counted loop) {
        return Routine.weightOf(loop.body()) <= HEAVIEST_COPIED_LOOP
                && Statement.all(loop.body()).stream().noneMatch(Meet.class::isInstance);
    }
}
