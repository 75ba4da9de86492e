package org.offload4j.javakernels.code;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.offload4j.javakernels.code.Statement.Call;

/** A method that becomes a function in C. A method that is void, or takes or returns an array, is inlined instead. */
public final class Routine {
    public final Place place;
    public final List<Variable> parameters;
    public final Type result;
    public final List<Statement> body;
    public final boolean mayThrow;

    public final int weight;

    public Routine(Place place, List<Variable> parameters, Type result, List<Statement> body) {
        this.place = place;
        this.parameters = parameters;
        this.result = result;
        this.body = body;
        mayThrow = Effects.mayThrow(body);
        weight = weightOf(body);
    }

    /** The number of statements that do some work, if all that they call were inlined. */
    public static int weightOf(List<Statement> body) {
        long statements = Statement.all(body).stream()
                .filter(each -> !(each instanceof Statement.Mark
                        || each instanceof Statement.Jump
                        || each instanceof Statement.CheckIndex))
                .mapToLong(each -> each instanceof Call call ? call.routine().weight : 1)
                .sum();
        return (int) Math.min(statements, Integer.MAX_VALUE);
    }

    /** The routines that some statements reach, each after those that it calls. */
    public static Set<Routine> reachedFrom(List<Statement> statements) {
        Set<Routine> found = new LinkedHashSet<>();
        collect(statements, found);
        return found;
    }

    private static void collect(List<Statement> statements, Set<Routine> found) {
        for (Statement statement : Statement.all(statements)) {
            if (statement instanceof Call call && !found.contains(call.routine())) {
                collect(call.routine().body, found);
                found.add(call.routine());
            }
        }
    }
}
