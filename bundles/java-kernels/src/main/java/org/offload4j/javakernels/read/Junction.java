package org.offload4j.javakernels.read;

import java.util.ArrayList;
import java.util.List;
import org.offload4j.javakernels.code.Label;
import org.offload4j.javakernels.code.Place;
import org.offload4j.javakernels.code.Statement;
import org.offload4j.javakernels.code.Statement.Jump;

/** A label where ways through a method meet, each with its own operands, as after the two sides of a {@code ?:}. */
final class Junction {
    /** The steps are empty until all ways are known, and then assign the operands that differ between them. */
    private record Way(Place place, List<Value> operands, List<Statement> steps) {}

    final Label label = new Label();
    private final List<Way> ways = new ArrayList<>();
    private boolean passed;

    /** The statements that lead here. */
    List<Statement> jumpFrom(Place place, List<Value> operands) {
        List<Statement> steps = new ArrayList<>(List.of(new Jump(place, label)));
        if (!passed) {
            ways.add(new Way(place, operands, steps));
        }
        return steps;
    }

    int ways() {
        return ways.size();
    }

    boolean isAwaited() {
        return !ways.isEmpty();
    }

    /** Returns the operands from here on. A later jump back to here finds them as they are now, as javac writes loops. */
    List<Value> pass() {
        passed = true;
        List<Value> merged =
                new ArrayList<>(ways.isEmpty() ? List.of() : ways.getFirst().operands());
        for (int i = 0; i < merged.size(); i++) {
            int index = i;
            if (ways.stream().map(way -> way.operands().get(index)).distinct().count() > 1) {
                Value variable =
                        Output.variableFor(merged.get(i), "t", ways.getFirst().place());
                for (Way way : ways) {
                    way.steps()
                            .addFirst(Output.assignment(variable, way.operands().get(i), way.place()));
                }
                merged.set(i, variable);
            }
        }
        return merged;
    }
}
