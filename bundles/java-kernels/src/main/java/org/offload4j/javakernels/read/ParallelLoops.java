package org.offload4j.javakernels.read;

import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.offload4j.javakernels.code.Array;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Element;
import org.offload4j.javakernels.code.Expression.Operation;
import org.offload4j.javakernels.code.Place;
import org.offload4j.javakernels.code.Routine;
import org.offload4j.javakernels.code.Statement;
import org.offload4j.javakernels.code.Statement.Assign;
import org.offload4j.javakernels.code.Statement.Atomic;
import org.offload4j.javakernels.code.Statement.Clear;
import org.offload4j.javakernels.code.Statement.Counted;
import org.offload4j.javakernels.code.Statement.Parallel;
import org.offload4j.javakernels.code.Type.Primitive;
import org.offload4j.javakernels.code.Variable;

/** Builds the statements of {@code Work.forEach} and {@code Work.sum} around a lambda's body. */
final class ParallelLoops {
    /** As {@code JAVA_LANES} in device-rtl's java/loops.h. */
    private static final int LANES = 32;

    private ParallelLoops() {}

    static Parallel forEach(Place place, List<Expression> sizes, Output output, Consumer<List<Expression>> body) {
        Statement.Strip strip = new Statement.Strip();
        Variable index = output.settled(sizes.size() == 1 ? "i" : "column", Primitive.INT);
        List<Expression> indices =
                sizes.size() == 1 ? List.of(index.read()) : List.of(strip.row().read(), index.read());
        return new Parallel(
                place,
                sizes,
                strip,
                Optional.empty(),
                overStrip(place, strip, index, output.nested(() -> body.accept(indices))));
    }

    static Parallel sum(Place place, Expression size, Array result, Output output, UnaryOperator<Expression> term) {
        Statement.Strip strip = new Statement.Strip();
        Variable index = output.settled("i", Primitive.INT);
        Primitive type = result.element.isReal() ? Primitive.DOUBLE : Primitive.LONG;
        Array lanes = Array.ofLength("sums", type, Array.Space.LOCAL, LANES);
        List<Statement> body = output.nested(() -> {
            Expression value = Arithmetic.convert(term.apply(index.read()), type);
            Element lane = new Element(
                    lanes,
                    new Operation(
                            Primitive.INT, "-", index.read(), strip.first().read()));
            output.add(new Assign(place, lane, Arithmetic.binary("+", lane, value)));
        });
        return new Parallel(
                place,
                List.of(size),
                strip,
                Optional.of(new Statement.Sum(lanes, result)),
                overStrip(place, strip, index, body));
    }

    /** A method reference may take an index as a wider type. */
    static List<Value> arguments(Method method, List<Value> captured, List<Expression> indices, Place place) {
        List<Value> arguments = new ArrayList<>(captured);
        for (Expression index : indices) {
            ClassDesc type = method.argumentTypes().get(arguments.size());
            if (!type.isPrimitive()) {
                throw Refusals.object(place, type.displayName());
            }
            arguments.add(new Value.Scalar(Arithmetic.convert(index, Primitive.of(TypeKind.from(type)))));
        }
        return arguments;
    }

    /** Each run of the body has its own local arrays in Java, but in C they share one. */
    private static List<Statement> overStrip(Place place, Statement.Strip strip, Variable index, List<Statement> body) {
        boolean independent = Stream.concat(
                        Stream.of(body), Routine.reachedFrom(body).stream().map(routine -> routine.body))
                .flatMap(statements -> Statement.all(statements).stream())
                .noneMatch(each -> each instanceof Clear || each instanceof Atomic);
        return List.of(
                new Counted(place, index, strip.first().read(), "<", strip.end().read(), 1, false, independent, body));
    }
}
