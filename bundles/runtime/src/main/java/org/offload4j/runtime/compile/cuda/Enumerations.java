package org.offload4j.runtime.compile.cuda;

import java.util.ArrayList;
import java.util.List;
import org.offload4j.runtime.compile.source.Tokens;

/**
 * A step of {@link CudaDialect}: in C an enumeration's type is an integer, which is unsigned unless a constant is
 * negative. So each gets a tag and one more constant, which holds its sign, and its uses become offload__integer.
 */
record Enumerations(Tokens tokens) {
    private static final String SIGN_UNKNOWN = "2";

    void apply() {
        for (int i = 0; i < tokens.size(); i++) {
            // In a macro the tag could be a parameter. A tag that has been renamed elsewhere is an error there.
            if (tokens.is(i, "enum") && tokens.isCode(i)) {
                if (tokens.is(i + 1, "{") || (tokens.isName(i + 1) && tokens.is(i + 2, "{"))) {
                    define(i);
                } else if (tokens.isName(i + 1)) {
                    tokens.set(i, integer(tokens.at(i + 1)));
                    tokens.set(i + 1, "");
                }
            }
        }
    }

    private static String integer(String tag) {
        return "offload__integer<offload__sign_%s> ".formatted(tag);
    }

    /** Makes two declarations of one: that of the constants, and that of whatever has the type. */
    private void define(int index) {
        boolean tagged = !tokens.is(index + 1, "{");
        int open = index + (tagged ? 2 : 1);
        int close = tokens.closing(open);
        boolean declares = !tokens.is(close + 1, ";");
        if (close + 1 >= tokens.size() || (!tagged && !declares)) {
            return;
        }
        String tag = tagged
                ? tokens.at(index + 1)
                : "of_" + tokens.at(tokens.isName(close + 1) ? close + 1 : open + 1) + "_" + tokens.at(open + 1);
        tokens.insert(
                close, (tokens.is(close - 1, ",") ? "" : ",") + " offload__sign_" + tag + " = " + sign(open, close));
        tokens.set(index, "enum offload__enum_" + tag + " ");
        if (tagged) {
            tokens.set(index + 1, "");
        }
        if (declares) {
            StringBuilder words = new StringBuilder("; ");
            for (int i = index - 1;
                    tokens.isCode(i) && tokens.at(i).matches("typedef|static|const|volatile|OFFLOAD_GLOBAL");
                    i--) {
                words.insert(2, tokens.at(i) + " ");
                tokens.set(i, "");
            }
            tokens.insert(close + 1, words + integer(tag));
        }
    }

    private String sign(int open, int close) {
        List<String> negatives = new ArrayList<>();
        for (int i = open; i < close; i++) {
            if (!tokens.isCode(i)) {
                return SIGN_UNKNOWN;
            } else if ((i == open || tokens.is(i, ",")) && i + 1 < close) {
                if (!tokens.at(i + 2).matches("[,=}]")) {
                    return SIGN_UNKNOWN;
                }
                negatives.add("(" + tokens.at(i + 1) + ") < 0");
            } else if (tokens.nesting(i) > 0) {
                i = tokens.closing(i);
            }
        }
        return String.join(" || ", negatives);
    }
}
