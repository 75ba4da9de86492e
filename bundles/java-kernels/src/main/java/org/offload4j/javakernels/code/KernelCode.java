package org.offload4j.javakernels.code;

import java.util.List;
import java.util.stream.Stream;
import org.offload4j.javakernels.code.Statement.Clear;

/** A kernel. A record among its Java parameters has become an input for each of its components. */
public record KernelCode(Place place, String name, boolean isGrid, List<Input> inputs, List<Statement> body) {
    public sealed interface Input {}

    public record ScalarInput(Variable variable) implements Input {}

    public record ArrayInput(Array array) implements Input {}

    public List<Variable> scalars() {
        return inputs.stream()
                .flatMap(
                        input -> input instanceof ScalarInput(Variable variable) ? Stream.of(variable) : Stream.empty())
                .toList();
    }

    public List<Array> arrays() {
        return inputs.stream()
                .flatMap(input -> input instanceof ArrayInput(Array array) ? Stream.of(array) : Stream.empty())
                .toList();
    }

    /** The local or shared arrays that it or its routines make. */
    public List<Clear> allocations(Array.Space space) {
        return Stream.concat(Stream.of(body), Routine.reachedFrom(body).stream().map(routine -> routine.body))
                .flatMap(statements -> Statement.all(statements).stream())
                .flatMap(each ->
                        each instanceof Clear clear && clear.array().space == space ? Stream.of(clear) : Stream.empty())
                .toList();
    }
}
