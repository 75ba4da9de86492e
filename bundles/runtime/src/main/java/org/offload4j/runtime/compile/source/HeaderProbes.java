package org.offload4j.runtime.compile.source;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The uses of {@code __has_include} in one file. Through them a source depends on files that it does not include. */
public final class HeaderProbes {
    private static final Set<String> WORDS = Set.of("__has_include", "__has_include_next");
    private static final Pattern LITERAL = Pattern.compile("\\s*(?:\"([^\"]+)\"|<([^>]+)>)");

    /** It is an error only where a condition is evaluated, and the compiler's message then quotes it. */
    private static final String UNANSWERED = "offload__has_include_needs_a_literal_name_on_this_device";

    /** From the word to its closing bracket. It has no header if a macro gives the name. */
    private record Probe(int start, int end, Optional<String> header, boolean quoted) {}

    private final Tokens tokens;
    private final List<Probe> probes = new ArrayList<>();

    public HeaderProbes(String text) {
        tokens = new Tokens(text);
        for (int i = 0; i < tokens.size(); i++) {
            if (WORDS.contains(tokens.at(i)) && !tokens.isCode(i) && !isOnlyNamed(i)) {
                int end = tokens.is(i + 1, "(") ? Math.min(tokens.closing(i + 1), tokens.size() - 1) : i;
                Matcher name = LITERAL.matcher(tokens.text(i + 2, end).replaceAll("\\\\\\R", ""));
                boolean literal = name.matches();
                boolean quoted = literal && name.group(1) != null;
                probes.add(new Probe(
                        i, end, literal ? Optional.of(name.group(quoted ? 1 : 2)) : Optional.empty(), quoted));
            }
        }
    }

    /** Portable code asks whether the compiler knows the word, and defines it if not. */
    private boolean isOnlyNamed(int index) {
        return tokens.isMacroName(index)
                || tokens.directive(index).matches("(el)?ifn?def|undef|endif|else|error|warning")
                || tokens.is(index - 1, "defined")
                || (tokens.is(index - 2, "defined") && tokens.is(index - 1, "("));
    }

    /** A quick test, which spares most files the tokeniser. */
    public static boolean mayBeIn(String text) {
        return text.contains("__has_include");
    }

    /** The headers that are asked for, or nothing if only the preprocessor can tell. */
    public Optional<List<String>> headers() {
        return probes.stream().allMatch(probe -> probe.header().isPresent())
                ? Optional.of(probes.stream()
                        .flatMap(probe -> probe.header().stream())
                        .toList())
                : Optional.empty();
    }

    /**
     * The text with the answers written in, for a compiler that cannot see the user's folders. That compiler is still asked
     * for its own headers, which are in angle brackets.
     *
     * @param exists takes whether the name is in quotes, and the name
     */
    String answered(BiPredicate<Boolean, String> exists) {
        for (Probe probe : probes) {
            if (probe.header().isEmpty() || tokens.is(probe.start(), "__has_include_next")) {
                tokens.set(probe.start(), UNANSWERED);
                continue;
            }
            boolean found = exists.test(probe.quoted(), probe.header().get());
            if (found || probe.quoted()) {
                for (int i = probe.start(); i <= probe.end(); i++) {
                    tokens.set(i, "");
                }
                tokens.set(probe.start(), found ? "(1)" : "(0)");
            }
        }
        return tokens.toString();
    }
}
