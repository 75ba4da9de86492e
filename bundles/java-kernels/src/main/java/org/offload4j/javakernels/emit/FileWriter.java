package org.offload4j.javakernels.emit;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.offload4j.javakernels.code.Array;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.code.KernelCode;
import org.offload4j.javakernels.code.Routine;
import org.offload4j.javakernels.code.Statement;
import org.offload4j.javakernels.code.Type;
import org.offload4j.javakernels.code.Type.Struct;

/** Writes the C file for some kernels: their records, tables and routines, and then the kernels themselves. */
public final class FileWriter {
    /** A loop vectorises only if what it calls is inlined, which is forced for a routine up to this weight. */
    private static final int HEAVIEST_INLINED = 150;

    private static final int VALUES_IN_LINE = 8;

    private final Lines lines = new Lines();
    private final Names names = new Names(null);
    private final Expressions c = new Expressions(names);
    private final Set<Struct> structs = new HashSet<>();

    private FileWriter() {}

    /** Takes each kernel and routine with its analysed body. A routine comes after those that it calls. */
    public static String write(Map<KernelCode, List<Statement>> kernels, Map<Routine, List<Statement>> routines) {
        FileWriter file = new FileWriter();
        file.lines.add("#include <offload/java.h>");
        List<Declarations> used = Stream.concat(routines.values().stream(), kernels.values().stream())
                .map(Declarations::new)
                .toList();
        routines.keySet().forEach(routine -> routine.parameters.forEach(parameter -> file.declare(parameter.type)));
        used.forEach(each -> each.variables.forEach(variable -> file.declare(variable.type)));
        used.stream()
                .flatMap(each -> each.arrays.stream())
                .filter(array -> array.space == Array.Space.TABLE && !array.isPointer())
                .distinct()
                .forEach(file::table);
        routines.keySet().forEach(routine -> file.names.of(routine, routine.place.method()));
        routines.forEach(file::routine);
        kernels.forEach((kernel, body) -> {
            file.lines.add("");
            new KernelWriter(kernel, body, file.lines, file.names).write();
        });
        return file.lines.toString();
    }

    private void declare(Type type) {
        if (type instanceof Struct struct && structs.add(struct)) {
            struct.members().forEach(member -> declare(member.type()));
            String members = struct.members().stream()
                    .map(member -> c.type(member.type().widened()) + " " + Expressions.member(struct, member) + "; ")
                    .collect(joining());
            lines.add("");
            lines.add(c.type(struct) + " { " + (members.isEmpty() ? "char unused; " : members) + "};");
        }
    }

    private void table(Array table) {
        List<Expression> values = table.values.isEmpty() ? List.of(Constant.of(0)) : List.copyOf(table.values);
        lines.add("");
        lines.add("static __constant const " + Declarations.storage(table, c) + " = {");
        for (int at = 0; at < values.size(); at += VALUES_IN_LINE) {
            lines.add("    " + c.list(values.subList(at, Math.min(values.size(), at + VALUES_IN_LINE))) + ",");
        }
        lines.add("};");
    }

    private void routine(Routine routine, List<Statement> body) {
        Names own = new Names(names);
        Expressions inner = new Expressions(own);
        List<String> parameters =
                new ArrayList<>(routine.mayThrow ? List.of("struct java_item *java_item") : List.of());
        routine.parameters.forEach(
                parameter -> parameters.add(inner.type(parameter.type) + " " + inner.name(parameter)));
        String result = inner.type(routine.result);
        lines.add("");
        lines.open(
                routine.place,
                "%s %s %s(%s)"
                        .formatted(
                                routine.weight <= HEAVIEST_INLINED ? "JAVA_INLINE" : "JAVA_CALLED",
                                result,
                                names.of(routine, routine.place.method()),
                                parameters.isEmpty() ? "void" : String.join(", ", parameters)));
        if (routine.mayThrow) {
            lines.add(result + " java_nothing = {0};");
        }
        new Declarations(body).write(routine.parameters, inner, lines);
        new Statements(lines, own, 1).write(body);
        if (routine.mayThrow) {
            lines.add("java_end: return java_nothing;");
        }
        lines.close();
    }
}
