package org.offload4j.runtime.compile.preprocessor;

import java.util.List;

/**
 * A preprocessing token. A whole pragma is one token too, in the form {@code _Pragma("text")}.
 *
 * @param file the name of its file, as a string literal
 * @param column its column from 1, or 0 if it came out of a macro
 * @param spaced whether white space came before it
 * @param spent whether it was met inside the macro of its own name, and so is never expanded
 */
public record Token(String text, String file, int line, int column, boolean spaced, boolean spent) {
    public boolean is(String other) {
        return text.equals(other);
    }

    public boolean isName() {
        char last = text.charAt(text.length() - 1);
        return Character.isJavaIdentifierStart(text.codePointAt(0)) && last != '"' && last != '\'' && last != ')';
    }

    public boolean isPragma() {
        return text.startsWith("_Pragma(");
    }

    /** Another token in this one's place. */
    Token replacedBy(String other) {
        return new Token(other, file, line, 0, spaced, false);
    }

    Token movedTo(String otherFile, int otherLine, int otherColumn) {
        return new Token(text, otherFile, otherLine, otherColumn, spaced, spent);
    }

    Token withSpace(boolean space) {
        return new Token(text, file, line, column, space, spent);
    }

    Token asSpent() {
        return new Token(text, file, line, column, spaced, true);
    }

    /** The tokens as they were written, with one space for any white space. */
    static String spell(List<Token> tokens) {
        StringBuilder text = new StringBuilder();
        tokens.forEach(
                token -> text.append(token.spaced && !text.isEmpty() ? " " : "").append(token.text));
        return text.toString();
    }

    static String quote(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
