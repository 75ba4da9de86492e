package org.offload4j.runtime.compile;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Puts one error of a C compiler into plain words. A macro cannot tell a structure from a pointer to one, so an entry of
 * offload.h passes a {@code void *} for both. For a structure, the compiler then lists a hundred macro expansions.
 */
final class ParameterRule {
    static final String RULE = " is not a number, a bool or a pointer; pass a structure or a vector in a buffer";

    private static final Pattern GCC =
            Pattern.compile("error: incompatible type for argument (\\d+) of 'offload__body_(\\S+)'");
    private static final Pattern CLANG = Pattern.compile(
            "(.*: error: ).*passing '(?:__)?typeof.*_Generic\\(\\(void \\(\\*\\).* to parameter of (?:incompatible )?type ('[^']*').*");

    private ParameterRule() {}

    /** One line that states the rule if the first error is a breach of it, and otherwise the diagnostics as they are. */
    static String explain(String diagnostics) {
        String first = diagnostics
                .lines()
                .filter(line -> line.contains("error: "))
                .findFirst()
                .orElse("");
        if (first.contains(RULE)) {
            return "error: a kernel's parameter" + RULE; // C++ can tell, so cuda/dialect.h has asserted it.
        }
        Matcher gcc = GCC.matcher(first);
        if (gcc.find()) {
            return "error: parameter " + gcc.group(1) + " of kernel " + gcc.group(2) + RULE;
        }
        Matcher clang = CLANG.matcher(first);
        return clang.matches() ? clang.group(1) + "a kernel's parameter of type " + clang.group(2) + RULE : diagnostics;
    }
}
