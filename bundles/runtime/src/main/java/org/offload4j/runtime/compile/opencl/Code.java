package org.offload4j.runtime.compile.opencl;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.offload4j.runtime.compile.preprocessor.SourceError;
import org.offload4j.runtime.compile.preprocessor.Token;

/**
 * A preprocessed source, and the text to write for each of its tokens. Questions are always about the original, so one
 * rule does not see what another has written.
 */
final class Code {
    /** A longer gap is bridged by #line. */
    private static final int MOST_EMPTY_LINES = 8;

    private final List<Token> tokens;
    private final String[] written;
    private final int[] closings;
    private final Map<Integer, String> directives = new HashMap<>();

    Code(List<Token> tokens) {
        this.tokens = tokens;
        written = tokens.stream().map(Token::text).toArray(String[]::new);
        closings = IntStream.range(0, size()).toArray();
        Deque<Integer> open = new ArrayDeque<>();
        for (int i = 0; i < size(); i++) {
            if (isAny(i, "([{")) {
                open.push(i);
            } else if (isAny(i, ")]}")) {
                if (open.isEmpty()) {
                    throw error(i, "this " + at(i) + " closes nothing");
                } else if ("([{".indexOf(at(open.element())) != ")]}".indexOf(at(i))) {
                    throw error(
                            i,
                            "this " + at(i) + " does not match the " + at(open.element()) + " in line "
                                    + tokens.get(open.element()).line());
                }
                closings[open.pop()] = i;
            }
        }
        if (!open.isEmpty()) {
            throw error(open.element(), "this " + at(open.element()) + " is never closed");
        }
    }

    int size() {
        return tokens.size();
    }

    /** A token, or nothing beyond the ends. */
    String at(int index) {
        return index >= 0 && index < size() ? tokens.get(index).text() : "";
    }

    boolean is(int index, String text) {
        return at(index).equals(text);
    }

    /** Whether a token is one of some characters. */
    boolean isAny(int index, String characters) {
        return at(index).length() == 1 && characters.contains(at(index));
    }

    boolean isName(int index) {
        return !at(index).isEmpty() && tokens.get(index).isName();
    }

    boolean isTag(int index) {
        return isName(index) && (is(index - 1, "struct") || is(index - 1, "union") || is(index - 1, "enum"));
    }

    boolean isPragma(int index) {
        return !at(index).isEmpty() && tokens.get(index).isPragma();
    }

    /** The bracket that closes the one at an index. For any other token, the index itself. */
    int closing(int index) {
        return index < size() ? closings[index] : index;
    }

    /** The first of some characters from an index on, outside inner brackets, or else the end of the outer ones. */
    int find(int index, String characters) {
        int at = index;
        while (at < size() && !isAny(at, characters) && !isAny(at, ")]}")) {
            at = closing(at) + 1;
        }
        return at;
    }

    /** The token after a name, which may stand in brackets of its own, as in (min)(a, b). */
    int afterName(int name) {
        boolean bracketed = is(name - 1, "(") && is(name + 1, ")") && is(name + 2, "(");
        return bracketed && !at(name - 2).matches("if|while|switch") ? name + 2 : name + 1;
    }

    SourceError error(int index, String message) {
        return new SourceError(tokens.get(index), message);
    }

    String written(int start, int end) {
        return IntStream.range(start, end).mapToObj(i -> written[i]).collect(Collectors.joining(" "));
    }

    void set(int index, String text) {
        written[index] = text;
    }

    void prepend(int index, String text) {
        written[index] = text + " " + written[index];
    }

    void append(int index, String text) {
        written[index] += " " + text;
    }

    /** Adds whole lines before a token that is outside all brackets, or at the end. */
    void addLines(int index, String lines) {
        directives.merge(index, lines, String::concat);
    }

    /** Tokens keep their lines, and their columns where there is room, so that the driver's messages fit the source. */
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        String file = "";
        int line = 0;
        int lineStart = 0;
        int brackets = 0;
        for (int i = 0; i < size(); i++) {
            Token token = tokens.get(i);
            if (directives.containsKey(i)) {
                text.append('\n').append(directives.get(i));
                file = "";
            }
            int gap = token.file().equals(file) ? token.line() - line : -1;
            // Round brackets may hold the arguments of one of the driver's macros, where no directive is allowed.
            if ((gap < 0 || gap > MOST_EMPTY_LINES) && brackets == 0 && !token.is("(")) {
                file = token.file();
                line = Math.max(1, token.line());
                lineStart = text.append("\n#line " + line + " " + file + "\n").length();
            } else if (gap > 0 && gap <= MOST_EMPTY_LINES) {
                line += gap;
                lineStart = text.repeat('\n', gap).length();
            }
            int room = Math.min(token.column() - 1 - (text.length() - lineStart), 200);
            text.repeat(' ', Math.max(room, text.length() == lineStart || touchesPrevious(i) ? 0 : 1));
            text.append(written[i]);
            brackets += token.is("(") ? 1 : token.is(")") ? -1 : 0;
        }
        return text.append('\n').append(directives.getOrDefault(size(), "")).toString();
    }

    private boolean touchesPrevious(int index) {
        Token token = tokens.get(index);
        Token previous = tokens.get(Math.max(0, index - 1));
        return previous.column() > 0
                && previous.column() + previous.text().length() == token.column()
                && previous.line() == token.line()
                && previous.file().equals(token.file())
                && previous.is(written[index - 1])
                && token.is(written[index]);
    }
}
