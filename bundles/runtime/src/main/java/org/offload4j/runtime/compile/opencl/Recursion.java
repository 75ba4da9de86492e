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
        // Overloads share a name, so a call of it may be of another function.
        if (function.isOverload(code)) {
            return false;
        }
        // Any longer cycle has a call of a function that is defined further down.
        List<Definition> earlier = callers(code, outline, function).stream()
                .filter(caller -> caller.start() < function.start())
                .toList();
        if (Outline.reachable(earlier, each -> callers(code, outline, each)).contains(function)) {
            return true;
        }
        int[] calls = calls(code, function, function).toArray();
        boolean accumulates = calls.length == 1
                && Collections.disjoint(outline.typeWords(function.outer().getLast()), NOT_INTEGERS);
        return !IntStream.of(calls).allMatch(call -> endsTheFunction(code, function, call, accumulates));
    }

    /** A mere mention of the name may be of a tag or a member. */
    private static List<Definition> callers(Code code, Outline outline, Definition function) {
        return outline.directUsers(function).stream()
                .filter(user -> user.kind() == Definition.Kind.FUNCTION)
                .filter(user -> calls(code, user, function).findAny().isPresent())
                .toList();
    }

    private static IntStream calls(Code code, Definition caller, Definition function) {
        return IntStream.range(caller.body(), caller.end())
                .filter(i -> code.is(i, code.at(function.name())) && code.is(code.afterName(i), "("));
    }

    /** As in {@code return b ? gcd(b, a % b) : a;}, or with an accumulator in {@code return n * factorial(n - 1);}. */
    private static boolean endsTheFunction(Code code, Definition function, int call, boolean accumulates) {
        int after = code.closing(code.afterName(call)) + 1;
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
