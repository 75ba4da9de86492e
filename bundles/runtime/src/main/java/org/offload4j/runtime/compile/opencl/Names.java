package org.offload4j.runtime.compile.opencl;

import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Renames what a source declares under a name that OpenCL C or our headers have taken, such as a variable half or a
 * function dot. A source that does not declare such a name keeps OpenCL's meaning of it.
 */
final class Names {
    /** The class Signatures takes this out of the names of parameters, and the backend out of the driver's messages. */
    static final String RENAMED = "offload__c_";

    /** The macros that every OpenCL compiler has. */
    static final Pattern STANDARD_MACROS = Pattern.compile("""
            (FLT|DBL|HALF)_((MAX|MIN)(_10)?_EXP|(MANT_)?DIG|RADIX|MAX|MIN|EPSILON)|(S?CHAR|SHRT|INT|LONG)_(MAX|MIN)\
            |U(CHAR|SHRT|INT|LONG)_MAX|M_(E|LOG(2|10)E|LN(2|10)|PI(_[24])?|[12]_PI|2_SQRTPI|SQRT(1_)?2)(_[FH])?\
            |CHAR_BIT|MAXFLOAT|HUGE_VALF?|INFINITY|NAN|NULL|FP_ILOGB(0|NAN)""");

    private static final Pattern TAKEN = Pattern.compile("""
            global|local|constant|private|generic|kernel|(read|write)_only|read_write|pipe|uniform|vec_step|main\
            |addrspace_cast|kernel_exec|(u?(char|short|int|long)|bool|half|float|double|quad)(2|3|4|8|16)?\
            |(image[123]d\\w*|sampler|event|clk_event|queue|ndrange|reserve_id|kernel_enqueue_flags)_t\
            |clk_profiling_info|memory_(order|scope)\\w*|cl(es)?_\\w+|CLK?_\\w+|ATOMIC_\\w+|POCL_\\w+\
            |FP_FAST_FMA\\w*|MAX_WORK_DIM|INTTYPE|dev_\\w+_t|IMG_\\w+_AQ|CLANG_\\w+|LLVM_\\w+\
            |a?(cos|sin|tan)(h|pi)?|atan2(pi)?|cbrt|ceil|copysign|erfc?|exp(2|10|m1)?|fabs|fdim|floor|fma|fmax|fmin\
            |fmod|fract|frexp|hypot|ilogb|ldexp|lgamma(_r)?|log(2|10|1p|b)?|mad|(max|min)(mag)?|modf|nan|nextafter\
            |pow[nr]?|remainder|remquo|rint|rootn|round|r?sqrt|sincos|tgamma|trunc|(half|native|fast)_\\w+\
            |abs(_diff)?|(add|sub|mad)_sat|r?hadd|clamp|c[lt]z|(mad|mul)(_hi|24)|rotate|upsample|popcount\
            |bit_reverse|bitfield_\\w+|degrees|radians|mix|(smooth)?step|sign(bit)?|cross|dot(_\\w+)?|distance|length\
            |normalize|is(equal|notequal|(greater|less)(equal)?|lessgreater|finite|inf|nan|normal|(un)?ordered)\
            |any|all|(bit)?select|shuffle2?|v(load|store)\\w*|prefetch|barrier|((read|write)_)?mem_fence|printf\
            |(convert|as|atom|atomic|async|work_group|sub_group|intel|amd|arm|get)_\\w+|(read|write)_image\\w+\
            |wait_group_events|to_(global|local|private)|\\w+_pipe|enqueue_\\w+|ndrange_[123]D|is_valid_\\w+\
            |(retain|release|create_user)_event|set_user_event_status|capture_event_profiling_info""");

    private Names() {}

    static void apply(Code code, Outline outline) {
        Set<String> values = new HashSet<>();
        Set<String> types = new HashSet<>();
        outline.declarations()
                .filter(each -> each.kind() != Declaration.Kind.FUNCTION)
                .forEach(each -> (each.kind() == Declaration.Kind.TYPEDEF ? types : values).add(code.at(each.name())));
        Set<String> functions = new HashSet<>();
        // A mere prototype means the built-in function, and an overload adds to it.
        outline.definitions.stream()
                .filter(each -> each.kind() == Definition.Kind.FUNCTION)
                .filter(each -> !each.isOverload(code))
                .forEach(each -> functions.add(code.at(each.name())));
        values.removeIf(name -> !isTaken(name));
        types.removeIf(name -> !isTaken(name));
        functions.removeIf(name -> !isTaken(name));
        for (int i = 0; i < code.size(); i++) {
            String name = code.at(i);
            if (types.contains(name) || functions.contains(name) || (values.contains(name) && !isBuiltInUse(code, i))) {
                code.set(i, RENAMED + name);
            }
        }
    }

    /** Old C declares the library's functions for itself. Ours are macros or overloads, which cannot be declared again. */
    static void dropLibraryPrototypes(Code code, Outline outline) {
        for (Definition each : outline.definitions) {
            if (each.kind() == Definition.Kind.DECLARATION
                    && !each.outer().isEmpty()
                    && each.outer().stream().allMatch(declared -> isOfTheLibrary(code, outline, declared))) {
                IntStream.range(each.start(), each.end()).forEach(i -> code.set(i, ""));
            }
        }
    }

    private static boolean isOfTheLibrary(Code code, Outline outline, Declaration declaration) {
        String name = code.at(declaration.name());
        return declaration.kind() == Declaration.Kind.FUNCTION
                && !outline.defines(name)
                && (Prelude.NAMES.contains(name) || name.matches("l{0,2}abs"));
    }

    /** One function may have a variable length while another calls OpenCL's length. */
    private static boolean isBuiltInUse(Code code, int index) {
        return !code.isTag(index)
                && (code.is(index + 1, "(")
                        || (code.isName(index + 1) && !code.at(index + 1).startsWith("__a")));
    }

    private static boolean isTaken(String name) {
        return Prelude.NAMES.contains(name)
                || TAKEN.matcher(name).matches()
                || STANDARD_MACROS.matcher(name).matches();
    }
}
