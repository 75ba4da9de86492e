package org.offload4j.runtime.image;

/** Cuts PTX into words, strings and punctuation marks, and drops its comments. */
final class PtxTokens {
    static final String END = "";

    private final Bytes text;
    private int at;

    PtxTokens(Bytes text) {
        this.text = text;
    }

    /** The next token. Throws if the text ends first. */
    String needed() {
        String token = next();
        if (token.equals(END)) {
            throw new BadImageException("it is truncated: the PTX ends in the middle of a statement");
        }
        return token;
    }

    String next() {
        skipSpace();
        int start = at;
        if (peek(0) == 0) {
            return END;
        } else if (peek(0) == '"') {
            at++;
            skipPast("\"");
        } else if (isWordPart(peek(0)) || peek(0) == '.') {
            do {
                at++;
            } while (isWordPart(peek(0)));
        } else {
            at++;
        }
        return text.text(start, at - start);
    }

    /** Where the text has been read to. At the end, that is before any zeros. */
    int position() {
        return at;
    }

    private void skipSpace() {
        while (true) {
            if (peek(0) == '/' && (peek(1) == '/' || peek(1) == '*')) {
                at += 2;
                skipPast(peek(-1) == '/' ? "\n" : "*/");
            } else if (Character.isWhitespace(peek(0))) {
                at++;
            } else {
                return;
            }
        }
    }

    private void skipPast(String end) {
        while (peek(0) != 0 && !text.hasAt(at, end)) {
            at++;
        }
        at += peek(0) == 0 ? 0 : end.length();
    }

    private int peek(int ahead) {
        return at + ahead < text.size() ? text.u8((long) at + ahead) : 0;
    }

    private static boolean isWordPart(int character) {
        return Character.isLetterOrDigit(character) || character == '_' || character == '$' || character == '%';
    }
}
