package org.offload4j.runtime.compile.preprocessor;

import java.util.ArrayList;
import java.util.List;

/**
 * What a #define gives.
 *
 * @param called whether it has a list of parameters, which may be empty
 * @param variadic whether the last parameter takes all remaining arguments
 */
record Macro(boolean called, List<String> parameters, boolean variadic, List<Token> body) {
    /** Reads the tokens of a definition, from the macro's name on. */
    static Macro of(List<Token> tokens) {
        boolean called =
                tokens.size() > 1 && tokens.get(1).is("(") && !tokens.get(1).spaced();
        List<String> parameters = new ArrayList<>();
        boolean variadic = false;
        int at = called ? 2 : 1;
        for (boolean more = called && !is(tokens, at, ")"); more; at += more ? 1 : 0) {
            boolean named = at < tokens.size() && tokens.get(at).isName();
            parameters.add(named ? tokens.get(at++).text() : "__VA_ARGS__");
            variadic = is(tokens, at, "...");
            at += variadic ? 1 : 0;
            more = !variadic && is(tokens, at, ",");
            if (!(named || variadic) || !(more || is(tokens, at, ")"))) {
                throw new SourceError(
                        tokens.getFirst(),
                        "the parameters of the macro " + tokens.getFirst().text() + " are malformed");
            }
        }
        List<Token> body = tokens.subList(called ? at + 1 : at, tokens.size());
        if (is(body, 0, "##") || is(body, body.size() - 1, "##")) {
            throw new SourceError(tokens.getFirst(), "## cannot stand at either end of a macro");
        }
        return new Macro(called, parameters, variadic, body);
    }

    static boolean is(List<Token> tokens, int index, String text) {
        return index >= 0 && index < tokens.size() && tokens.get(index).is(text);
    }
}
