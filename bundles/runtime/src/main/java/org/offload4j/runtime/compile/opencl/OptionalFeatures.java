package org.offload4j.runtime.compile.opencl;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Lets a device without double or 64-bit atomics build the kernels that use neither. Each definition that needs one is
 * put under a condition. A kernel that is left out gives way to an empty one, whose name tells the backend why.
 *
 * <p>Only the compiler knows the width of an atomic. Where the device lacks it, opencl_atomics.h causes an error that
 * names the function, and the backend builds again with that name defined.
 */
final class OptionalFeatures {
    private static final Pattern DOUBLE = Pattern.compile("(as_|convert_)?double(2|3|4|8|16)?(_rt.)?");

    private OptionalFeatures() {}

    static void apply(Code code, Outline outline) {
        Set<Definition> doubles = outline.withUsers(
                outline.mentioning(name -> DOUBLE.matcher(name).matches() && !outline.declares(name)));
        Map<Definition, String> ownNames = new IdentityHashMap<>();
        Map<Definition, List<String>> conditions = new IdentityHashMap<>();
        for (Definition user : outline.mentioning(name -> name.startsWith("offload_atomic_"))) {
            String name = "offload__64_bit_atomic_in_" + ownNames.size();
            ownNames.put(user, name);
            outline.withUsers(List.of(user))
                    .forEach(each -> conditions
                            .computeIfAbsent(each, _ -> new ArrayList<>())
                            .add("defined(" + name + ")"));
        }
        for (Definition each : outline.definitions) {
            List<String> branches = new ArrayList<>();
            if (doubles.contains(each)) {
                branches.add("!defined(cl_khr_fp64)\n" + placeholder(code, each, "double"));
            }
            if (conditions.containsKey(each)) {
                branches.add(String.join(" || ", conditions.get(each)) + "\n" + placeholder(code, each, "atomics"));
            }
            if (!branches.isEmpty()) {
                code.addLines(each.start(), "#if " + String.join("#elif ", branches) + "#else\n");
                if (ownNames.containsKey(each)) {
                    code.addLines(
                            each.start(),
                            "#undef OFFLOAD__ATOMICS_USER\n#define OFFLOAD__ATOMICS_USER " + ownNames.get(each) + "\n");
                }
                code.addLines(each.end(), "#endif\n");
            }
        }
    }

    private static String placeholder(Code code, Definition definition, String feature) {
        return definition.isKernel()
                ? "__kernel void offload__without_%s_%s(void) {}\n".formatted(feature, code.at(definition.name()))
                : "";
    }
}
