package org.offload4j.opencl;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.offload4j.ScalarType;

/**
 * Asks a driver's compiler what the type names in a plain kernel's parameters stand for.
 *
 * <p>A driver tells only the name, such as {@code real} or {@code struct box}. So the source is built once more, with empty
 * kernels behind it whose required block sizes spell out a number for each name: the type's size, and its place in {@link
 * ValueType#BUILT_IN}. Nothing is run. Each kernel holds one small digit, because a compiler may refuse a large block.
 */
final class TypeProbe {
    private static final Pattern NAME = Pattern.compile("((struct|union|enum) )?[\\p{L}\\w$]+\\*?");
    private static final Pattern NO_ALIAS =
            Pattern.compile("(void|bool|half\\d*|(struct|union) .*)\\*|(sampler|queue|clk_event|reserve_id)_t");

    private static final int BASE = 64;
    private static final int DIGITS = 4;

    /** The lowest digit, if the type is not built in. */
    private static final int STRUCTURE = BASE - 1;

    private static final int SAMPLER = BASE - 2;
    private static final int LARGEST = BASE * BASE * BASE - 1;

    private final List<String> names;

    /** Takes the types as the driver writes them, a pointer's with its star. */
    TypeProbe(Stream<String> written) {
        names = written.distinct()
                .filter(name -> NAME.matcher(name).matches()
                        && !NO_ALIAS.matcher(name).matches()
                        && ValueType.builtIn(name.replace("*", "")).isEmpty())
                .toList();
    }

    boolean isEmpty() {
        return names.isEmpty();
    }

    /** The text that goes behind the source. */
    String kernels() {
        StringBuilder text = new StringBuilder("""


                #ifdef cl_khr_fp64
                #pragma OPENCL EXTENSION cl_khr_fp64 : enable
                #define OFFLOAD__PROBE_DOUBLE(a, b) __builtin_types_compatible_p(a, b)
                #else
                #define OFFLOAD__PROBE_DOUBLE(a, b) 0
                #endif
                #define OFFLOAD__PROBE(a, b) __builtin_types_compatible_p(a, b)
                """);
        for (int i = 0; i < names.size(); i++) {
            // The driver wrote the name with macros expanded, so one of this name is a later one.
            text.append("#undef %s\n".formatted(names.get(i).replaceAll(".* |\\*", "")));
            text.append("enum { offload__answer_%d = %s };\n".formatted(i, answer(names.get(i))));
            for (int digit = 0, unit = 1; digit < DIGITS; digit++, unit *= BASE) {
                text.append("__kernel __attribute__((reqd_work_group_size(offload__answer_" + i + " / " + unit + " % "
                        + BASE + " + 1, 1, 1))) void " + symbol(i, digit) + "(void) {}\n");
            }
        }
        return text.toString();
    }

    /** What a pointer points to may be incomplete, so its size is not asked for. */
    private static String answer(String written) {
        String type = written.replace("*", "");
        StringBuilder code = new StringBuilder();
        for (int i = 0; i < ValueType.BUILT_IN.size(); i++) {
            ValueType known = ValueType.BUILT_IN.get(i);
            String test = known.element() == ScalarType.DOUBLE ? "OFFLOAD__PROBE_DOUBLE" : "OFFLOAD__PROBE";
            code.append(test + "(" + type + ", " + known.name() + ") ? " + i + " : ");
        }
        code.append("OFFLOAD__PROBE(" + type + ", sampler_t) ? " + SAMPLER + " : " + STRUCTURE);
        String size = written.endsWith("*")
                ? "0"
                : "sizeof(" + type + ") < " + LARGEST + " ? sizeof(" + type + ") : " + LARGEST;
        return "(" + code + ") + " + BASE + " * (" + size + ")";
    }

    /** The types by their written names. One that is neither a number, a vector nor a structure by value is left out. */
    Map<String, ValueType> read(ToLongFunction<String> requiredBlock) {
        Map<String, ValueType> types = new HashMap<>();
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            int code = (int) requiredBlock.applyAsLong(symbol(i, 0)) - 1;
            int bytes = 0;
            for (int digit = DIGITS - 1; digit > 0; digit--) {
                bytes = bytes * BASE + (int) requiredBlock.applyAsLong(symbol(i, digit)) - 1;
            }
            if (code >= 0 && code < ValueType.BUILT_IN.size()) {
                types.put(name, ValueType.BUILT_IN.get(code));
            } else if (code == STRUCTURE && bytes > 0) {
                types.put(name, new ValueType(name, ScalarType.OPAQUE, bytes));
            }
        }
        return types;
    }

    private static String symbol(int name, int digit) {
        return "offload__probe_" + name + "_" + digit;
    }
}
