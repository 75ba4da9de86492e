package org.offload4j.runtime.compile.opencl;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Passes a kernel's hidden parameters on to the functions that need them, since OpenCL C has no variable for each launch.
 * It has no pointers to functions either, so every call can be found.
 */
final class LaunchContext {
    private static final Set<String> FAULTS =
            Words.of("OFFLOAD__FAIL_ASSERTION offload__fault_record offload__launch_id");
    private static final Set<String> SHARED =
            Words.of("offload_dynamic_shared offload_block_sum offload_block_min offload_block_max offload_block_scan");

    private final Code code;
    private final Outline outline;

    LaunchContext(Code code, Outline outline) {
        this.code = code;
        this.outline = outline;
    }

    void apply() {
        pass(
                functionsNeeding(FAULTS),
                "__global void *offload__fault_record, ulong offload__launch_id",
                "offload__fault_record, offload__launch_id");
        Set<String> sharing = functionsNeeding(SHARED);
        pass(sharing, "__local long *offload__in_grid_kernel", "offload__in_grid_kernel");
        for (Definition caller : outline.mentioning(sharing::contains)) {
            if (caller.kind() == Definition.Kind.LOOP_KERNEL) {
                throw code.error(
                        caller.name(),
                        "an OFFLOAD_KERNEL has no blocks, but " + code.at(caller.name())
                                + " calls a function that needs one; use an OFFLOAD_GRID_KERNEL");
            }
        }
    }

    /** A source may have its own function of such a name, and a function may take the parameters by itself. */
    private Set<String> functionsNeeding(Set<String> names) {
        List<Definition> direct = outline.mentioning(name -> names.contains(name) && !outline.defines(name));
        return outline.withUsers(direct).stream()
                .filter(each -> each.kind() == Definition.Kind.FUNCTION)
                .filter(each -> each.inner().stream().noneMatch(inner -> names.contains(code.at(inner.name()))))
                .map(each -> code.at(each.name()))
                .collect(Collectors.toSet());
    }

    private void pass(Set<String> functions, String parameters, String arguments) {
        Set<Integer> declared = outline.declarations().map(Declaration::name).collect(Collectors.toSet());
        for (int i = 0; i < code.size(); i++) {
            if (functions.contains(code.at(i)) && code.is(code.afterName(i), "(")) {
                int open = code.afterName(i);
                if (code.is(open + 1, "void") && code.is(open + 2, ")")) {
                    code.set(open + 1, "");
                }
                int close = code.closing(open);
                boolean empty = code.written(open + 1, close + 1).strip().equals(")");
                code.set(
                        close,
                        code.written(close, close + 1)
                                .replaceFirst(
                                        "\\)$",
                                        (empty ? "" : ", ") + (declared.contains(i) ? parameters : arguments) + ")"));
            }
        }
    }
}
