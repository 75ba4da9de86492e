package org.offload4j.runtime.compile.preprocessor;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts a file into lines of tokens. Continued lines are joined, and comments and empty lines are dropped. */
final class Lexer {
    private static final Pattern CONTINUATION = Pattern.compile("\\\\\\h*+\\n");
    private static final Pattern TOKEN = Pattern.compile("""
            (?<blank>[\\h\\f\\x0B\\x00\\uFEFF]++|//[^\\n]*+|/\\*(?:[^*]++|\\*(?!/))*+\\*/)\
            |(?:u8|[LuU])?(?:"(?:\\\\.|[^"\\\\\\n])*+"|'(?:\\\\.|[^'\\\\\\n])*+')\
            |\\.?\\d(?:[eEpP][+-]|[\\w.])*+|(?:[\\p{L}\\p{M}\\w$]|\\\\[uU])++\
            |\\.\\.\\.|<<=|>>=|->|\\+\\+|--|<<|>>|&&|\\|\\||##|%:%:|<[:%]|[:%]>|%:|/\\*|[-+*/%&|^<>=!]=|(?s:.)""");
    private static final Map<String, String> DIGRAPHS =
            Map.of("<:", "[", ":>", "]", "<%", "{", "%>", "}", "%:", "#", "%:%:", "##");

    private Lexer() {}

    static boolean isOneToken(String text) {
        Matcher token = TOKEN.matcher(text);
        return token.lookingAt() && token.end() == text.length() && token.start("blank") < 0;
    }

    /** The file's name is a string literal. */
    static List<List<Token>> lines(String file, String content, Budget budget) {
        // Each continuation leaves a mark, so that lines keep their numbers.
        StringBuilder text = new StringBuilder();
        List<Integer> joints = new ArrayList<>();
        for (String part : CONTINUATION.split(content.replaceAll("\r\n?", "\n"), -1)) {
            joints.add(text.append(part).length());
        }
        List<List<Token>> lines = new ArrayList<>();
        List<Token> current = new ArrayList<>();
        int line = 1;
        int lineStart = 0;
        int joint = 0;
        boolean spaced = false;
        for (Matcher match = TOKEN.matcher(text); match.find(); ) {
            for (; joints.get(joint) <= match.start(); joint++) {
                line++;
                lineStart = Math.max(lineStart, joints.get(joint));
            }
            String found = match.group();
            boolean blank = match.start("blank") >= 0 || found.equals("\n");
            if (!blank) {
                budget.spendTokens(1);
                int column = match.start() - lineStart + 1;
                current.add(new Token(DIGRAPHS.getOrDefault(found, found), file, line, column, spaced, false));
                if (found.equals("/*")) {
                    throw new SourceError(current.getLast(), "this comment is never closed");
                }
            } else if (found.equals("\n") && !current.isEmpty()) {
                lines.add(current);
                current = new ArrayList<>();
            }
            for (int at = found.indexOf('\n'); at >= 0; at = found.indexOf('\n', at + 1)) {
                line++;
                lineStart = match.start() + at + 1;
            }
            spaced = blank;
        }
        if (!current.isEmpty()) {
            lines.add(current);
        }
        return lines;
    }
}
