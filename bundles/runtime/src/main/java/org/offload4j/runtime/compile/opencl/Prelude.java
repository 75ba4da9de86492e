package org.offload4j.runtime.compile.opencl;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.offload4j.KernelSource;
import org.offload4j.runtime.compile.source.Flattener;
import org.offload4j.runtime.compile.source.SourceFiles;

/** offload.h as a driver gets it: one text, without its comments and the branches for other targets. */
final class Prelude {
    private static final Map<String, Boolean> DEFINED = Map.of(
            "__OPENCL_C_VERSION__", true,
            "OFFLOAD__PREPARED", true,
            "OFFLOAD__LAYER", false,
            "OFFLOAD__INLINED_MATHS", false,
            "__CUDACC__", false);
    private static final Pattern CONDITIONAL =
            Pattern.compile("#(if|elif|else|endif)(?:(n?)def (\\w+)| (!?)defined\\((\\w+)\\)|.*)");

    static final String TEXT = of("offload.h");

    static final Set<String> MACROS = publicNames("#define (\\w+)");

    /** Its macros, its types of stdint.h and its functions for floats. */
    static final Set<String> NAMES = publicNames("(?:#define |(?=u?int\\w+_t\\b)|\\bX\\()(\\w+)").stream()
            .flatMap(name -> Set.of(name, name + "f").stream())
            .collect(Collectors.toSet());

    /** A conditional that is open. It is settled once a branch is sure to have been taken. */
    private record Conditional(boolean settled, boolean dead) {}

    private Prelude() {}

    /** The same for one of our headers that includes offload.h. */
    static String of(String header) {
        return "#define OFFLOAD__PREPARED\n" + withoutDeadBranches(flatten(header));
    }

    private static String flatten(String header) {
        SourceFiles files = new SourceFiles(KernelSource.text("offload.c", "#include <" + header + ">"), "");
        String text = new Flattener(files, files.nameGuards(), UnaryOperator.identity())
                .source()
                .toString();
        return Pattern.compile("(?s)/\\*.*?\\*/|//[^\n]*")
                .matcher(text)
                .replaceAll(comment -> comment.group().replaceAll("[^\n]", ""));
    }

    private static String withoutDeadBranches(String text) {
        StringBuilder kept = new StringBuilder();
        Deque<Conditional> open = new ArrayDeque<>();
        for (String line : text.lines().toList()) {
            Matcher directive = CONDITIONAL.matcher(line);
            String word = directive.matches() ? directive.group(1) : "";
            boolean settled =
                    !word.isEmpty() && !word.equals("if") && open.pop().settled();
            if (open.stream().noneMatch(Conditional::dead)) {
                kept.append(line).append('\n');
            }
            if (!word.isEmpty() && !word.equals("endif")) {
                Optional<Boolean> holds = holds(directive);
                open.push(new Conditional(settled || holds.orElse(false), settled || !holds.orElse(true)));
            }
        }
        return kept.toString();
    }

    private static Optional<Boolean> holds(Matcher directive) {
        int name = directive.group(3) != null ? 3 : 5;
        return Optional.ofNullable(directive.group(name))
                .map(DEFINED::get)
                .map(defined -> defined == directive.group(name - 1).isEmpty());
    }

    private static Set<String> publicNames(String pattern) {
        return Pattern.compile(pattern)
                .matcher(TEXT)
                .results()
                .map(found -> found.group(1))
                .filter(name -> !name.matches("(?i)offload__.*"))
                .collect(Collectors.toSet());
    }
}
