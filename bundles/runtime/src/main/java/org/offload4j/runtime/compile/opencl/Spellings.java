package org.offload4j.runtime.compile.opencl;

import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Rewrites the types, literals, storage classes and operators that OpenCL C lacks, or takes to mean something else. */
final class Spellings {
    private static final Set<String> AMONG_TYPE_WORDS = Words.of("""
            int signed unsigned const volatile static typedef extern register auto inline __global __local __constant""");
    private static final Pattern LONG_LONG_LITERAL = Pattern.compile("(\\d\\w*?[lL])[lL]([uU]?)");
    private static final Pattern LONG_DOUBLE_LITERAL =
            Pattern.compile("(?i)(0x.*p.*|(?!0x)[\\d.]*(\\d[.e]|\\.\\d).*)l");
    private static final Pattern LONG_LONG_BUILT_IN = Pattern.compile(
            "(__builtin_(?:clz|ctz|clrsb|ffs|parity|popcount|[su](?:add|sub|mul)|)l)l(_overflow|abs|rint|round|\\b)");
    private static final Pattern UNICODE_LITERAL = Pattern.compile("[uU]['\"]");
    private static final Pattern VECTOR =
            Pattern.compile("(\\w+_)?u?(char|short|int|long|float|double|half)(2|3|4|8|16)(_(sat|rt.))*|vload.*");

    private final Code code;
    private final Outline outline;

    Spellings(Code code, Outline outline) {
        this.code = code;
        this.outline = outline;
    }

    void apply() {
        boolean vectors = !outline.mentioning(name -> VECTOR.matcher(name).matches() && !outline.declares(name))
                .isEmpty();
        for (int i = 0; i < code.size(); i++) {
            switch (code.at(i)) {
                case "long" -> longType(i);
                case "register", "auto" -> code.set(i, "");
                case "abs", "labs", "llabs" -> absolute(i);
                case "_Generic" -> choice(i);
                case "typeof", "asm" -> code.set(i, "__" + code.at(i) + "__");
                // OpenCL C takes no real number as this condition. It tests a vector's sign bits, which && would
                // change.
                case "?" -> code.set(i, vectors || code.is(i + 1, ":") ? "?" : "&& 1 ?");
                default -> word(i);
            }
        }
        constants();
        if (!outline.defines("printf")) {
            Formats.apply(code);
        }
    }

    /** OpenCL C reserves both long long and long double for types of 128 bits. */
    private void longType(int index) {
        int before = previous(index);
        int after = next(index);
        if (code.is(before, "double") || code.is(after, "double")) {
            throw code.error(index, "OpenCL C has no long double; use double");
        } else if (code.is(after, "long")) {
            int end = next(after);
            if (code.is(before, ",") && code.is(code.is(end, "*") ? end + 1 : end, ":")) {
                throw code.error(index, "long long is the same type as long on OpenCL, so _Generic cannot choose it");
            }
            code.set(index, "");
        }
    }

    private int previous(int index) {
        int at = index - 1;
        while (AMONG_TYPE_WORDS.contains(code.at(at))) {
            at--;
        }
        return at;
    }

    private int next(int index) {
        int at = index + 1;
        while (AMONG_TYPE_WORDS.contains(code.at(at)) || Parser.DECORATIONS.contains(code.at(at))) {
            at = Parser.DECORATIONS.contains(code.at(at)) ? code.closing(at + 1) + 1 : at + 1;
        }
        return at;
    }

    private void word(int index) {
        String text = code.at(index);
        if (text.startsWith("__builtin_")) {
            code.set(index, LONG_LONG_BUILT_IN.matcher(text).replaceFirst("$1$2"));
        } else if (UNICODE_LITERAL.matcher(text).lookingAt()) {
            throw code.error(index, "OpenCL C has no literals of char16_t or char32_t; use numbers");
        } else if (text.endsWith("\"")) {
            // Every string is in UTF-8. OpenCL C has trigraphs, and GNU C has not.
            code.set(index, text.replaceFirst("^u8", "").replaceAll("(?<=\\?)\\?", "\\\\?"));
        } else if (!code.isName(index) && !code.isAny(index, "()[]{},;")) {
            if (LONG_DOUBLE_LITERAL.matcher(text).matches()) {
                throw code.error(index, text + " is a long double, which OpenCL C does not have");
            } else if (LONG_LONG_LITERAL.matcher(text).matches()) {
                code.set(index, LONG_LONG_LITERAL.matcher(text).replaceFirst("$1$2"));
            }
        }
    }

    /** OpenCL's abs gives an unsigned number. */
    private void absolute(int index) {
        boolean builtIn = code.is(code.afterName(index), "(") && !outline.defines(code.at(index));
        if (builtIn) {
            code.set(index, code.is(index, "abs") ? "offload__abs" : "offload__labs");
        }
    }

    /** OpenCL C would take this for the address of a function. */
    private void choice(int index) {
        if (code.is(code.closing(index + 1) + 1, "(")) {
            throw code.error(index, "on OpenCL, _Generic cannot choose a function; put the call into each choice");
        }
    }

    /** OpenCL C has rules of its own for a constant that outlives a call. Our header's macros follow the device's. */
    private void constants() {
        Set<Integer> marked = new HashSet<>();
        for (Definition definition : outline.definitions) {
            for (Declaration each : definition.outer()) {
                if (isUnmarkedConstant(each) && marked.add(each.start())) {
                    code.prepend(each.start(), "OFFLOAD__CONSTANT");
                }
            }
            // The macro may make the constant a local variable, whose address must not be returned.
            boolean returnsPointer = definition.outer().stream().anyMatch(Declaration::pointer);
            definition.inner().stream()
                    .filter(this::isUnmarkedConstant)
                    .flatMapToInt(each -> IntStream.range(each.start(), each.typeEnd()))
                    .filter(i -> code.is(i, "static"))
                    .forEach(
                            i -> code.set(i, returnsPointer ? "static OFFLOAD__CONSTANT" : "OFFLOAD__STATIC_CONSTANT"));
        }
    }

    private boolean isUnmarkedConstant(Declaration declaration) {
        Set<String> type = outline.typeWords(declaration);
        return declaration.kind() == Declaration.Kind.OBJECT
                && type.contains("const")
                && !type.contains("*")
                && Collections.disjoint(type, Parser.ADDRESS_SPACES);
    }
}
