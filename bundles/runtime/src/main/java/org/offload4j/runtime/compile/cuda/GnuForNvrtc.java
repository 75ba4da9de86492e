package org.offload4j.runtime.compile.cuda;

import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.offload4j.runtime.compile.source.Macros;
import org.offload4j.runtime.compile.source.Tokens;

/**
 * A step of {@link CudaDialect}, for what nvcc has of GNU C and NVRTC lacks.
 *
 * @param returns the word return, and the macros that may hold it
 */
record GnuForNvrtc(Tokens tokens, Set<String> returns) {
    private static final String LAYOUT = "_*(packed|aligned)_*";

    static Set<String> returnsOf(Macros macros) {
        Set<String> words = new HashSet<>(Set.of("return"));
        for (int known = 0; known < words.size(); ) {
            known = words.size();
            words.addAll(macros.holding(words::contains));
        }
        return words;
    }

    void apply() {
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.is(i, "(") && tokens.is(i + 1, "{") && tokens.startsExpression(i)) {
                statementExpression(i);
            } else if (tokens.at(i).matches("struct|union")) {
                moveAttributes(i);
            } else if (tokens.is(i, "__attribute__") && isIgnored(i)) {
                tokens.insert(i, "nvrtc_would_ignore_this_attribute ");
            }
        }
    }

    /** NVRTC heeds a structure's attribute after its keyword, and ignores it in silence after its closing brace. */
    private void moveAttributes(int keyword) {
        int open = keyword + (tokens.isName(keyword + 1) ? 2 : 1);
        if (tokens.is(open, "{")) {
            for (int i = tokens.closing(open) + 1; tokens.is(i, "__attribute__"); ) {
                for (int end = Math.min(tokens.closing(i + 1), tokens.size() - 1); i <= end; i++) {
                    tokens.insert(keyword + 1, " " + tokens.at(i) + " ");
                    tokens.set(i, "");
                }
            }
        }
    }

    /** Whether NVRTC may ignore a layout attribute. One inside a macro counts, since it could follow a closing brace. */
    private boolean isIgnored(int attribute) {
        boolean afterKeyword = tokens.at(attribute - 1).matches("struct|union");
        return !afterKeyword
                && IntStream.range(attribute, tokens.closing(attribute + 1))
                        .anyMatch(i -> tokens.at(i).matches(LAYOUT)
                                && (!tokens.isCode(i)
                                        || tokens.is(attribute - 1, "}")
                                        || tokens.at(i).contains("packed")));
    }

    /** ({ ...; value; }) becomes a lambda. A return in it, even a macro's, would then leave only the lambda. */
    private void statementExpression(int open) {
        int end = tokens.closing(open + 1);
        if (!tokens.is(end - 1, ";")
                || IntStream.range(open, end).mapToObj(tokens::at).anyMatch(returns::contains)) {
            return;
        }
        int last = open + 2;
        for (int i = last; i < end - 1; i++) {
            boolean block = tokens.is(i, "{") && !tokens.is(i - 1, ">") && !tokens.is(i - 1, "(");
            i = tokens.nesting(i) > 0 ? tokens.closing(i) : i;
            last = tokens.is(i, ";") || (block && i < end - 2) ? i + 1 : last;
        }
        tokens.insert(open + 1, "[&]");
        tokens.insert(last, "return ");
        tokens.set(end, "}()");
    }
}
