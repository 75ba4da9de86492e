package org.offload4j.runtime.compile.source;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The tokens of one C file, before preprocessing. They can be changed in place, and every line keeps its number. */
public final class Tokens {
    private static final Pattern TOKEN = Pattern.compile("""
            (?<blank>[\\s&&[^\\r\\n]]++|\\uFEFF|\\\\\\R|//(?:\\\\\\R|.)*+|/\\*(?:[^*]++|\\*(?!/))*+\\*/)|(?<end>\\R)\
            |"(?:\\\\\\R|\\\\.|[^"\\\\\\n])*+"|'(?:\\\\.|[^'\\\\\\n])*+'|[\\p{L}\\w$]++|[=!<>]=|(?s:.)""");

    private final List<String> before = new ArrayList<>();
    private final List<String> texts = new ArrayList<>();
    /** For each token, the index of the # of its directive, or -1. */
    private final List<Integer> directives = new ArrayList<>();

    private final String rest;

    public Tokens(String source) {
        int directive = -1;
        int last = 0;
        for (Matcher token = TOKEN.matcher(source); token.find(); ) {
            if (token.start("end") >= 0) {
                directive = -1;
            } else if (token.start("blank") < 0) {
                if (directive < 0 && token.group().equals("#")) {
                    directive = size();
                }
                before.add(source.substring(last, token.start()));
                texts.add(token.group());
                directives.add(directive);
                last = token.end();
            }
        }
        rest = source.substring(last);
    }

    public int size() {
        return texts.size();
    }

    /** A token, or nothing beyond the file's ends. */
    public String at(int index) {
        return index >= 0 && index < size() ? texts.get(index) : "";
    }

    public boolean is(int index, String text) {
        return at(index).equals(text);
    }

    public boolean isName(int index) {
        return !at(index).isEmpty() && Character.isJavaIdentifierStart(at(index).charAt(0));
    }

    /** The word after the # of the directive that a token is in, or nothing if it is in none. */
    public String directive(int index) {
        return isCode(index) ? "" : at(directives.get(index) + 1);
    }

    public boolean isCode(int index) {
        return index < 0 || index >= size() || directives.get(index) < 0;
    }

    /** Whether a token is the name that a #define gives. */
    public boolean isMacroName(int index) {
        return directive(index).equals("define") && directives.get(index) == index - 2;
    }

    boolean touchesPrevious(int index) {
        return index < size() && before.get(index).isEmpty();
    }

    /** Where the directive that a token is in ends. */
    int endOfDirective(int index) {
        int end = index;
        while (end < size() && directives.get(end).equals(directives.get(index))) {
            end++;
        }
        return end;
    }

    /** Some tokens as they were written. */
    String text(int start, int end) {
        StringBuilder text = new StringBuilder();
        for (int i = start; i < end; i++) {
            text.append(before.get(i)).append(texts.get(i));
        }
        return text.toString();
    }

    /** The bracket that closes the one at an index, or the size if there is none. */
    public int closing(int index) {
        int depth = 0;
        for (int i = index; i < size(); i++) {
            if (directives.get(i).equals(directives.get(index))) {
                depth += nesting(i);
                if (depth == 0) {
                    return i;
                }
            }
        }
        return size();
    }

    /** One for a bracket that opens, minus one for one that closes. */
    public int nesting(int index) {
        return switch (at(index)) {
            case "(", "[", "{" -> 1;
            case ")", "]", "}" -> -1;
            default -> 0;
        };
    }

    public boolean has(String token, int start, int end) {
        return IntStream.range(start, end).anyMatch(i -> is(i, token));
    }

    /** Whether a bracket is not that of a call, a declarator, a condition or a macro's parameters. */
    public boolean startsExpression(int index) {
        return isMacroName(index - 1) ? !touchesPrevious(index) : !isName(index - 1) || is(index - 1, "return");
    }

    /** Whether a token stands alone between the brackets or commas of a list. */
    public boolean isWholeArgument(int index) {
        return at(index - 1).matches("[(,]") && at(index + 1).matches("[),]");
    }

    /** The innermost bracket that is open at a token, or -1. */
    public int opening(int index) {
        int i = index - 1;
        for (int depth = 0; i >= 0 && (depth += nesting(i)) <= 0; ) {
            i--;
        }
        return i;
    }

    public void set(int index, String text) {
        texts.set(index, text);
    }

    /** Puts text before a token, where it is not seen as one. */
    public void insert(int index, String text) {
        before.set(index, before.get(index) + text);
    }

    @Override
    public String toString() {
        return text(0, size()) + rest;
    }
}
