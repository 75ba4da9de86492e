package org.offload4j.javakernels.code;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.offload4j.javakernels.code.Expression.Element;
import org.offload4j.javakernels.code.Expression.Read;
import org.offload4j.javakernels.code.Statement.Assign;
import org.offload4j.javakernels.code.Statement.Atomic;
import org.offload4j.javakernels.code.Statement.Call;
import org.offload4j.javakernels.code.Statement.CheckIndex;
import org.offload4j.javakernels.code.Statement.Counted;
import org.offload4j.javakernels.code.Statement.Meet;
import org.offload4j.javakernels.code.Statement.Parallel;
import org.offload4j.javakernels.code.Statement.Point;
import org.offload4j.javakernels.code.Statement.Throw;

/** What one statement reads and writes by itself, without the statements within it. */
public final class Effects {
    private Effects() {}

    public static Stream<Variable> assigned(Statement statement) {
        return switch (statement) {
            case Assign s -> s.target() instanceof Element ? Stream.empty() : variablesIn(s.target());
            case Point s -> variablesIn(s.pointer().length);
            case Call s -> Stream.of(s.result());
            case Atomic s -> Stream.of(s.result());
            case Meet s -> s.value().stream();
            case Counted s -> Stream.of(s.counter());
            case Parallel s ->
                Stream.of(s.strip().row(), s.strip().first(), s.strip().end());
            default -> Stream.empty();
        };
    }

    public static Stream<Variable> variablesIn(Expression expression) {
        return expression.parts().stream()
                .flatMap(part -> part instanceof Read(Variable variable) ? Stream.of(variable) : Stream.empty());
    }

    /** The storage that it may write. */
    public static Set<Array> written(Statement statement) {
        return switch (statement) {
            case Assign(var _, Element target, var _) -> target.array().origins();
            case Atomic s -> s.target().array().origins();
            case Parallel s -> s.sum().map(sum -> sum.result().origins()).orElse(Set.of());
            default -> Set.of();
        };
    }

    /** The storage that it may read. */
    public static Set<Array> read(Statement statement) {
        List<Expression> evaluated = switch (statement) {
            case Assign(var _, Element target, Expression value) -> List.of(target.index(), value);
            case CheckIndex s -> List.of(s.element().index());
            default -> statement.expressions();
        };
        return evaluated.stream()
                .flatMap(expression -> expression.parts().stream())
                .flatMap(part -> part instanceof Element element ? element.array().origins().stream() : Stream.empty())
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    /** The storage that some statements, or any within them, may write. */
    public static Set<Array> writtenWithin(List<Statement> statements) {
        return Statement.all(statements).stream()
                .flatMap(each -> written(each).stream())
                .collect(Collectors.toSet());
    }

    /** Whether one run of some statements is done with the parameters' arrays once it has stored to one. */
    public static boolean storesOnlyLast(List<Statement> statements) {
        List<Statement> all = Statement.all(statements);
        boolean storesInLoop = all.stream()
                .anyMatch(each -> !(each instanceof Statement.If) && hasParameter(writtenWithin(each.children())));
        return !storesInLoop
                && all.stream()
                        .dropWhile(each -> !hasParameter(written(each)))
                        .skip(1)
                        .noneMatch(each -> hasParameter(written(each)) || hasParameter(read(each)));
    }

    private static boolean hasParameter(Set<Array> arrays) {
        return arrays.stream().anyMatch(array -> array.space == Array.Space.GLOBAL);
    }

    /** Whether some statements, or any within them, may throw. */
    public static boolean mayThrow(List<Statement> statements) {
        return Statement.all(statements).stream()
                .anyMatch(each -> each instanceof CheckIndex
                        || each instanceof Throw
                        || (each instanceof Call call && call.routine().mayThrow));
    }
}
