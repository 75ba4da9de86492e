package org.offload4j.runtime.compile.source;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the names that a source defines for itself although offload.h has gained them too, such as min. */
final class RedefinedNames {
    /** Its macros stand for functions, which are there again once the macro is undefined. */
    static final String INLINED = "offload/maths/inlined.h";

    /** Every such name is a macro of one of these. */
    static final List<String> HEADERS =
            List.of("offload/maths/added.h", "offload/maths/constants.h", "offload/block.h", "offload/half.h", INLINED);

    private static final Pattern MACRO = Pattern.compile("(?m)^#define (?!offload__|OFFLOAD_)(\\w+)");
    static final Set<String> ADDED =
            HEADERS.stream().flatMap(RedefinedNames::macrosOf).collect(Collectors.toSet());
    static final Pattern INLINED_NAME =
            Pattern.compile(macrosOf(INLINED).collect(Collectors.joining("|", "\\b(", ")\\b")));

    private static final Set<String> BEFORE_EXPRESSION = Set.of("return", "else", "do", "case", "sizeof");
    private static final Set<String> TYPE_WORDS =
            Set.of("void", "char", "short", "int", "long", "unsigned", "float", "double", "const");

    private RedefinedNames() {}

    private static Stream<String> macrosOf(String header) {
        return MACRO.matcher(DeviceHeaders.text(header).orElseThrow()).results().map(macro -> macro.group(1));
    }

    static Set<String> in(List<Tokens> files, Macros macros) {
        Set<String> functionTypes =
                files.stream().flatMap(RedefinedNames::functionTypes).collect(Collectors.toSet());
        Set<String> names = new TreeSet<>();
        for (Tokens tokens : files) {
            int depth = 0;
            for (int i = 0; i < tokens.size(); i++) {
                if (ADDED.contains(tokens.at(i))
                        && (tokens.isMacroName(i)
                                || isDeclared(tokens, i, depth)
                                || isCalledPointer(tokens, i, functionTypes)
                                || (depth == 1 && isDeclaredByMacro(tokens, i, macros)))) {
                    names.add(tokens.at(i));
                }
                depth += tokens.isCode(i) ? tokens.nesting(i) : 0;
            }
        }
        return names;
    }

    /** The names that a typedef gives to a function or a pointer to one. */
    private static Stream<String> functionTypes(Tokens tokens) {
        return IntStream.range(0, tokens.size())
                .filter(i -> tokens.is(i, "typedef"))
                .flatMap(i -> IntStream.range(i, tokens.size())
                        .takeWhile(next -> !tokens.at(next).matches("[;{]"))
                        .filter(next -> tokens.is(next, "("))
                        .limit(1))
                .mapToObj(open -> tokens.at(tokens.is(open + 1, "*") ? open + 2 : open - 1));
    }

    private static boolean isCalledPointer(Tokens tokens, int index, Set<String> functionTypes) {
        int type = index - 1;
        while (tokens.at(type).matches("\\*|const")) {
            type--;
        }
        boolean member = tokens.is(index - 1, ".") || (tokens.is(index - 1, ">") && tokens.is(index - 2, "-"));
        return functionTypes.contains(tokens.at(type)) || (member && tokens.is(index + 1, "("));
    }

    /** Whether a name is declared as a function, a function pointer or a constant. A variable called min is no clash. */
    private static boolean isDeclared(Tokens tokens, int index, int depth) {
        boolean constant = Character.isUpperCase(tokens.at(index).charAt(0));
        if (tokens.is(index - 2, "(") && tokens.is(index - 1, "*") && tokens.is(index + 1, ")")) {
            return tokens.is(index + 2, "(");
        } else if (depth == 1 && tokens.is(index - 1, "(") && tokens.is(index + 1, ")") && tokens.is(index + 2, "(")) {
            // Brackets keep a macro from a function's name, as in int (max)(int a, int b).
            return tokens.isCode(index) && followsAType(tokens, index - 1, 0);
        } else if (constant && tokens.is(index + 1, "=")) {
            return true;
        } else if (!constant && !tokens.is(index + 1, "(")) {
            return false;
        }
        return followsAType(tokens, index, constant ? 1 : depth);
    }

    private static boolean followsAType(Tokens tokens, int index, int depth) {
        int type = index - 1;
        while (tokens.is(type, "*")) {
            type--;
        }
        if (depth == 0 && tokens.isCode(index)) {
            return tokens.isName(type) || tokens.is(type, ")");
        }
        return type < index - 1
                ? TYPE_WORDS.contains(tokens.at(type))
                : tokens.isName(type)
                        && tokens.directive(type).equals(tokens.directive(index))
                        && !tokens.directive(type).matches("(el)?if(n?def)?")
                        && !tokens.isMacroName(type)
                        && !BEFORE_EXPRESSION.contains(tokens.at(type));
    }

    /** Whether a name is the argument of a macro that declares a function of that name, as in DEFINE(min, <). */
    private static boolean isDeclaredByMacro(Tokens tokens, int index, Macros macros) {
        if (!tokens.isWholeArgument(index)) {
            return false;
        }
        int open = tokens.opening(index);
        int position = (int) IntStream.range(open, index)
                .filter(i -> tokens.is(i, ",") && tokens.opening(i) == open)
                .count();
        return macros.named(tokens.at(open - 1)).stream()
                .anyMatch(macro -> macro.body()
                        .anyMatch(i -> macro.tokens().is(i, macro.parameter(position))
                                && macro.tokens().is(i + 1, "(")
                                && followsAType(macro.tokens(), i, 1)));
    }
}
