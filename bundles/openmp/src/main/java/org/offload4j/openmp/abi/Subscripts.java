package org.offload4j.openmp.abi;

import java.util.ArrayList;
import java.util.List;

/** Reads the subscripts at the end of a list item's source text, such as those of {@code s.m[i][1:n[0]:2]}. */
final class Subscripts {
    private Subscripts() {}

    /** Each subscript from the left, cut at its colons. An index has one part, and a section two or three. */
    static List<List<String>> of(String expression) {
        List<List<String>> found = new ArrayList<>();
        for (int end = expression.length() - 1; end > 0 && expression.charAt(end) == ']'; ) {
            int start = end;
            for (int depth = 1; depth > 0 && start > 0; ) {
                char c = expression.charAt(--start);
                depth += c == ']' ? 1 : c == '[' ? -1 : 0;
            }
            found.addFirst(parts(expression.substring(start + 1, end)));
            end = start - 1;
        }
        return found;
    }

    /** A colon that belongs to a scope or a condition, or is in brackets, does not count. */
    private static List<String> parts(String subscript) {
        List<String> parts = new ArrayList<>();
        String text = subscript.replaceAll("([A-Za-z_]\\w*|>)::(?=[A-Za-z_])", "$1.");
        int start = 0;
        int depth = 0;
        int conditions = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            depth += c == '[' || c == '(' ? 1 : c == ']' || c == ')' ? -1 : 0;
            if (depth == 0 && c == '?') {
                conditions++;
            } else if (depth == 0 && c == ':' && conditions > 0) {
                conditions--;
            } else if (depth == 0 && c == ':') {
                parts.add(text.substring(start, i).strip());
                start = i + 1;
            }
        }
        parts.add(text.substring(start).strip());
        return parts;
    }
}
