package org.offload4j.runtime.compile;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/** The first error of each compiler that rejected a source. The user gets the one that is likeliest to name the cause. */
final class CompilerErrors {
    /** An error without a line number is about the compiler or the target. So is device-rtl's error about an old clang. */
    private static final Pattern ABOUT_THE_SOURCE = Pattern.compile(
            "\\A(?!.*this clang is too old).*(:\\d+: (fatal )?error|undefined (reference|symbol|hidden)|__has_include)");

    private final Map<Compiler, OffloadException> first = new LinkedHashMap<>();

    void add(Compiler compiler, OffloadException error) {
        System.getLogger("org.offload4j").log(System.Logger.Level.DEBUG, compiler.kind() + ": " + error.getMessage());
        first.putIfAbsent(compiler, error);
    }

    OffloadException mostUseful() {
        // A C compiler's error is preferred, because it quotes the source and not a translation.
        Map.Entry<Compiler, OffloadException> best = first.entrySet().stream()
                .min(Comparator.comparing(
                                (Map.Entry<Compiler, OffloadException> each) -> !isAboutTheSource(each.getValue()))
                        .thenComparing(each -> each.getKey().kind().translates()))
                .orElseThrow();
        Compiler compiler = best.getKey();
        OffloadException error = best.getValue();
        String advice;
        if (breaksTheRule(error)) {
            return error;
        } else if (!isAboutTheSource(error)
                && (compiler.kind().translates() || compiler.command().contains("-nogpulib"))) {
            advice = ". It may be too old or too new for this GPU.";
        } else if (compiler.kind().translates()) {
            advice = ", which takes C as C++. If the source is valid C, install clang 17 or later.";
        } else {
            return error;
        }
        return new OffloadException(
                ErrorCode.COMPILE_FAILED,
                error.getMessage() + "\nThat was " + compiler.command().getFirst() + advice);
    }

    private static boolean isAboutTheSource(OffloadException error) {
        return breaksTheRule(error)
                || ABOUT_THE_SOURCE.matcher(String.valueOf(error.getMessage())).find();
    }

    private static boolean breaksTheRule(OffloadException error) {
        return String.valueOf(error.getMessage()).endsWith(ParameterRule.RULE);
    }
}
