package org.offload4j.javakernels.emit;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.offload4j.javakernels.code.Array;
import org.offload4j.javakernels.code.Effects;
import org.offload4j.javakernels.code.KernelCode;
import org.offload4j.javakernels.code.Statement;
import org.offload4j.javakernels.code.Statement.Meet;
import org.offload4j.javakernels.code.Statement.Parallel;
import org.offload4j.javakernels.code.Type.Primitive;
import org.offload4j.javakernels.code.Variable;

/** Writes one kernel. offload/java.h describes the parameters that follow the user's. */
final class KernelWriter {
    private final KernelCode kernel;
    private final List<Statement> body;
    private final Lines lines;
    private final Names names;
    private final Expressions c;
    private final Statements statements;
    private final List<Parallel> loops;
    private final List<Variable> parameters;
    private final int phases;

    KernelWriter(KernelCode kernel, List<Statement> body, Lines lines, Names fileNames) {
        this.kernel = kernel;
        this.body = body;
        this.lines = lines;
        names = new Names(fileNames);
        c = new Expressions(names);
        loops = Statement.all(body).stream()
                .flatMap(each -> each instanceof Parallel loop ? Stream.of(loop) : Stream.empty())
                .toList();
        phases = phases();
        statements = new Statements(lines, names, phases);
        parameters = new ArrayList<>(kernel.scalars());
    }

    void write() {
        String phase = "offload__phase_of_" + phases;
        lines.open(
                kernel.place(),
                "%s(%s, %s)"
                        .formatted(
                                kernel.isGrid() ? "OFFLOAD_GRID_KERNEL" : "OFFLOAD_KERNEL",
                                kernel.name(),
                                parameters(phase)));
        Declarations declarations = new Declarations(body);
        declarations.write(parameters, c, lines);
        for (Array array : kernel.arrays()) {
            lines.add("const int %s = offload__length_%d;"
                    .formatted(c.of(array.length), kernel.inputs().indexOf(new KernelCode.ArrayInput(array))));
        }
        lines.add("JAVA_BEGIN();");
        if (phases > 1) {
            lines.add("const int java_phase = " + phase + ";");
            lines.add("if (java_has_failed(java_item)) return;");
        }
        clearShared(declarations);
        if (Statement.all(body).stream()
                .anyMatch(each -> each instanceof Meet meet && meet.value().isPresent())) {
            lines.add("JAVA_COUNT_ARRIVALS();");
        }
        int places = Statement.all(body).stream()
                .mapToInt(each -> each instanceof Meet meet ? Statements.placesOf(meet) : 0)
                .sum();
        if (places > 0) {
            lines.add(IntStream.rangeClosed(1, places)
                    .mapToObj(place -> " JAVA_RESUME(" + place + ");")
                    .collect(joining("", "JAVA_BEGIN_ROUNDS();", "")));
        }
        statements.write(body);
        lines.add(places > 0 ? "java_end: JAVA_END_ROUNDS();" : "java_end:;");
        lines.close();
    }

    /** Code after the last loop can do nothing but throw. If it may, it gets a launch of its own. */
    private int phases() {
        List<Statement> flat = kernel.body();
        int afterLoops = IntStream.range(0, flat.size())
                        .filter(at -> flat.get(at) instanceof Parallel)
                        .max()
                        .orElse(-1)
                + 1;
        boolean more = loops.isEmpty() || Effects.mayThrow(flat.subList(afterLoops, flat.size()));
        return loops.stream().mapToInt(Statements::phasesOf).sum() + (more ? 1 : 0);
    }

    private String parameters(String phase) {
        Set<Array> written = Effects.writtenWithin(body);
        List<String> declared = new ArrayList<>();
        List<String> added = new ArrayList<>();
        for (KernelCode.Input input : kernel.inputs()) {
            switch (input) {
                case KernelCode.ScalarInput(Variable variable) ->
                    declared.add(type((Primitive) variable.type) + " " + c.name(variable));
                case KernelCode.ArrayInput(Array array) -> {
                    added.add("int offload__length_" + declared.size());
                    declared.add("__global " + (written.contains(array) ? "" : "const ") + type(array.element) + " *"
                            + c.name(array));
                    Effects.variablesIn(array.length).forEach(parameters::add);
                }
            }
        }
        if (loops.stream().anyMatch(loop -> loop.sum().isPresent())) {
            added.add("__global long *offload__partials");
        }
        added.add("int " + phase);
        return String.join(
                ", ", Stream.concat(declared.stream(), added.stream()).toList());
    }

    private static String type(Primitive type) {
        return type == Primitive.BOOLEAN ? "bool" : Literals.type(type);
    }

    private void clearShared(Declarations declarations) {
        List<Array> shared = declarations.arrays.stream()
                .filter(array -> array.space == Array.Space.SHARED && !array.isPointer())
                .toList();
        shared.forEach(array -> lines.add("JAVA_CLEAR_SHARED(" + c.name(array) + ", " + c.of(array.length) + ");"));
        if (!shared.isEmpty()) {
            lines.add("offload_barrier();");
        }
    }
}
