package org.offload4j.runtime.compile.opencl;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Lets a device without double or 64-bit atomics build the kernels that use neither. What needs one is put under a
 * condition. A kernel that is left out gives way to an empty one, whose name tells the backend why.
 *
 * <p>Only the compiler knows the width of an atomic. Where the device lacks it, opencl_atomics.h causes an error that
 * names the function's flag, and the backend builds again with that flag defined.
 */
final class OptionalFeatures {
    private static final Pattern DOUBLE = Pattern.compile("(as_|convert_)?double(2|3|4|8|16)?(_rt.)?");

    private final Code code;
    private final Outline outline;

    OptionalFeatures(Code code, Outline outline) {
        this.code = code;
        this.outline = outline;
    }

    void apply() {
        Set<Definition> doubles = outline.withUsers(
                outline.mentioning(name -> DOUBLE.matcher(name).matches() && !outline.declares(name)));
        Map<Integer, List<String>> atomics = flagAtomics();
        for (Definition each : outline.definitions) {
            List<String> branches = new ArrayList<>();
            if (doubles.contains(each)) {
                branches.add("!defined(cl_khr_fp64)\n" + placeholder(each, "double"));
            }
            if (atomics.containsKey(each.start())) {
                branches.add(String.join(" || ", atomics.get(each.start())) + "\n" + placeholder(each, "atomics"));
            }
            if (!branches.isEmpty()) {
                code.addLines(each.start(), "#if " + String.join("#elif ", branches) + "#else\n");
                code.addLines(each.end(), "#endif\n");
            }
        }
    }

    /** Gives a flag to each body with an atomic in it. Returns, by each kernel's start, the tests of the flags that it reaches. */
    private Map<Integer, List<String>> flagAtomics() {
        Map<Integer, List<String>> tests = new HashMap<>();
        for (Definition user : outline.mentioning(name -> name.startsWith("offload_atomic_"))) {
            if (user.body() < 0) {
                continue;
            }
            String flag = "offload__64_bit_atomic_in_" + user.start();
            // Other functions may still name this one, but no kernel that calls it is left.
            code.addLines(user.body(), """
                    #ifdef %1$s
                    { for (;;) {} }
                    #else
                    #undef OFFLOAD__ATOMICS_USER
                    #define OFFLOAD__ATOMICS_USER %1$s
                    """.formatted(flag));
            code.addLines(user.end(), "#endif\n");
            outline.withUsers(List.of(user)).stream()
                    .filter(Definition::isKernel)
                    .forEach(kernel -> tests.computeIfAbsent(kernel.start(), _ -> new ArrayList<>())
                            .add("defined(" + flag + ")"));
        }
        return tests;
    }

    private String placeholder(Definition definition, String feature) {
        return definition.isKernel()
                ? "__kernel void offload__without_%s_%s(void) {}\n".formatted(feature, code.at(definition.name()))
                : "";
    }
}
