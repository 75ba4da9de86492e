package org.offload4j.runtime.compile.opencl;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Refuses recursion, which OpenCL C forbids and on which some drivers hang or crash. The forms that an optimiser turns
 * into a loop have always worked, and stay allowed.
 */
final class Recursion {
    private static final Set<String> NOT_INTEGERS = Set.of("float", "double", "*", "struct");

    private Recursion() {}

    static void refuse(Code code, Outline outline) {
        for (Definition function : outline.definitions) {
            if (function.kind() == Definition.Kind.FUNCTION && recurses(code, outline, function)) {
                throw code.error(
                        function.name(), code.at(function.name()) + " calls itself, and OpenCL C has no recursion");
            }
        }
    }

    private static boolean recurses(Code code, Outline outline, Definition function) {
        String name = code.at(function.name());
        // Overloads share a name, so a call of it may be of another function.
        if (function.isOverload(code)) {
            return false;
        }
        // Any longer cycle has a call of a function that is defined further down.
        List<Definition> earlier = outline.directUsers(function).stream()
                .filter(user -> user.kind() == Definition.Kind.FUNCTION && user.start() < function.start())
                .toList();
        if (outline.withUsers(earlier).contains(function)) {
            return true;
        }
        int[] calls = IntStream.range(function.body(), function.end())
                .filter(i -> code.is(i, name) && code.is(i + 1, "("))
                .toArray();
        boolean accumulates = calls.length == 1
                && Collections.disjoint(outline.typeWords(function.outer().getLast()), NOT_INTEGERS);
        return !IntStream.of(calls).allMatch(call -> endsTheFunction(code, function, call, accumulates));
    }

    /** As in {@code return b ? gcd(b, a % b) : a;}, or with an accumulator in {@code return n * factorial(n - 1);}. */
    private static boolean endsTheFunction(Code code, Definition function, int call, boolean accumulates) {
        int after = code.closing(call + 1) + 1;
        boolean statement = code.isAny(call - 1, ";{})") || code.is(call - 1, "else");
        if (statement && IntStream.range(after, function.end()).allMatch(i -> code.isAny(i, ";}"))) {
            return true;
        }
        int first = call;
        if (accumulates && code.isAny(call - 1, "+*")) {
            first = call - 2;
        } else if (accumulates && code.isAny(after, "+*")) {
            after += 2;
        }
        return (code.is(first - 1, "return") || code.isAny(first - 1, "?:")) && code.isAny(after, ";:");
    }
}
