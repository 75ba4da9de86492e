package org.offload4j.runtime.compile.source;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The macros that a source defines, in any branch of any of its files. */
public record Macros(List<Macro> all) {
    /** A definition, from its name to its end. */
    record Macro(Tokens tokens, int start, int end) {
        String name() {
            return tokens.at(start);
        }

        IntStream body() {
            return IntStream.range(start + 1, end);
        }

        /** The name of the parameter at a position, or a bracket if the macro has no such parameter. */
        String parameter(int position) {
            int index = start + 2 + 2 * position;
            return tokens.touchesPrevious(start + 1) && index < tokens.closing(start + 1) ? tokens.at(index) : "(";
        }

        /** Whether it follows an #ifndef of its own name. */
        boolean isDefault() {
            return tokens.is(start - 4, "ifndef") && tokens.is(start - 3, name());
        }

        String directive() {
            return "#define " + tokens.text(start, end) + "\n";
        }
    }

    static Macros in(List<Tokens> files) {
        List<Macro> all = new ArrayList<>();
        for (Tokens tokens : files) {
            IntStream.range(0, tokens.size())
                    .filter(tokens::isMacroName)
                    .forEach(name -> all.add(new Macro(tokens, name, tokens.endOfDirective(name))));
        }
        return new Macros(all);
    }

    List<Macro> named(String name) {
        return all.stream().filter(macro -> macro.name().equals(name)).toList();
    }

    /** The names of the macros whose body has a matching token. */
    public Set<String> holding(Predicate<String> token) {
        return all.stream()
                .filter(macro -> macro.body().mapToObj(macro.tokens()::at).anyMatch(token))
                .map(Macro::name)
                .collect(Collectors.toSet());
    }
}
