package org.offload4j.runtime.compile.opencl;

import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Writes out OFFLOAD_KERNEL and OFFLOAD_GRID_KERNEL, which as macros would be variadic. */
final class Entries {
    /** The types that a kernel's parameter cannot have in OpenCL C, and those in which their values travel. */
    private static final Map<String, String> CARRIERS = Map.of(
            "bool", "uchar",
            "_Bool", "uchar",
            "size_t", "ulong",
            "uintptr_t", "ulong",
            "ptrdiff_t", "long",
            "intptr_t", "long");

    private final Code code;
    private final Outline outline;

    Entries(Code code, Outline outline) {
        this.code = code;
        this.outline = outline;
    }

    void apply() {
        outline.definitions.stream().filter(Definition::isOurKernel).forEach(this::write);
    }

    private void write(Definition kernel) {
        String name = code.at(kernel.name());
        int close = code.closing(kernel.name() - 1);
        int first = Math.min(kernel.name() + 2, close);
        if (!name.matches("(?U)[\\w$]+") || !code.isAny(kernel.name() + 1, ",)")) {
            throw code.error(kernel.name(), "a kernel starts with its name, which must be one word");
        }
        boolean none = first == close || (code.is(first, "void") && first + 1 == close);
        StringBuilder markers = new StringBuilder();
        for (int start = first, index = 0; !none && start < close; start = code.find(start, ",") + 1, index++) {
            String declaration = parameter(kernel, start, code.find(start, ","));
            markers.append(
                    "OFFLOAD__TYPE_MARKER(offload__type_%s_%s, %s) ".formatted(name, "x".repeat(index), declaration));
        }
        for (int i = kernel.name() - 2; i < (none ? close : first); i++) {
            code.set(i, "");
        }
        code.set(kernel.name(), "__kernel void offload__kernel_" + name + "(");
        String kind = kernel.kind() == Definition.Kind.LOOP_KERNEL ? "LOOP" : "GRID";
        code.set(
                close,
                (none || code.is(close - 1, ",") ? "" : ", ")
                        + "OFFLOAD__CONTEXT_PARAMETERS, __local long *OFFLOAD__LAST_" + kind + ")");
        // The markers come last, so that a mistake in a parameter is first reported where it stands.
        code.append(kernel.end() - 1, markers.toString());
    }

    /** Makes a parameter valid for OpenCL, and returns its declaration as the body sees it. */
    private String parameter(Definition kernel, int start, int end) {
        Declaration parameter = kernel.inner().stream()
                .filter(each -> each.start() == start)
                .findFirst()
                .orElseThrow(() -> code.error(start, "a parameter of a kernel needs a type and a name"));
        Set<String> type = outline.typeWords(parameter);
        if (parameter.pointer() || code.is(parameter.name() + 1, "[")) {
            if (Collections.disjoint(type, Parser.ADDRESS_SPACES)) {
                code.prepend(start, "__global");
            }
            return code.written(start, end);
        }
        String declaration = code.written(start, end);
        Optional<String> carrier =
                type.stream().filter(CARRIERS::containsKey).map(CARRIERS::get).findFirst();
        if (carrier.isPresent() && !type.contains("*") && kernel.body() >= 0) {
            String carried = Names.RENAMED + code.written(parameter.name(), parameter.name() + 1);
            for (int i = start; i < end; i++) {
                code.set(i, i == parameter.name() ? carrier.get() + " " + carried : "");
            }
            code.append(startOfStatements(kernel), declaration + " = " + carried + ";");
        }
        return declaration;
    }

    /** The token after which a statement may be added. A pragma about floating point must come first in its block. */
    private int startOfStatements(Definition kernel) {
        int at = kernel.body();
        while (code.at(at + 1).matches("_Pragma\\(\"(STDC|OPENCL|clang fp|float_control).*")) {
            at++;
        }
        return at;
    }
}
