package org.offload4j.runtime.compile.source;

import java.util.regex.Pattern;

/**
 * Prepares a source with {@code #pragma omp simd} for a CPU. OpenMP takes only a loop of the plainest form, which
 * OFFLOAD_FOR is not. So a pragma before one moves into the macro OFFLOAD__SIMD_FOR, which has a plain loop inside.
 */
public final class SimdLoops {
    private static final Pattern PRAGMA = Pattern.compile("\\bomp\\b[\\w\\h]{1,80}\\bsimd\\b");

    private SimdLoops() {}

    public static boolean mayBeIn(SourceFiles files) {
        return files.mention(PRAGMA);
    }

    public static boolean needTranslation(SourceFiles files) {
        return files.anyText(text -> !translate(text).equals(text));
    }

    /** Every line keeps its number. */
    public static String translate(String file) {
        Tokens tokens = new Tokens(file);
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.is(i, "#")
                    && tokens.is(i + 1, "pragma")
                    && tokens.is(i + 2, "omp")
                    && tokens.is(i + 3, "simd")) {
                int end = tokens.endOfDirective(i);
                move(tokens, i, end, quote(tokens, i + 2, end));
            } else if (tokens.is(i, "_Pragma") && tokens.at(i + 2).matches("(?s)\"\\h*omp\\h+simd\\b.*")) {
                move(tokens, i, i + 4, tokens.at(i + 2));
            }
        }
        return tokens.toString();
    }

    private static void move(Tokens tokens, int pragma, int loop, String literal) {
        if (tokens.is(loop, "OFFLOAD_FOR") && tokens.is(loop + 1, "(")) {
            for (int i = pragma; i < loop; i++) {
                tokens.set(i, "");
            }
            tokens.set(loop, "OFFLOAD__SIMD_FOR");
            tokens.set(loop + 1, "(" + literal + ", ");
        }
    }

    private static String quote(Tokens tokens, int start, int end) {
        StringBuilder text = new StringBuilder();
        for (int i = start; i < end; i++) {
            text.append(i == start || tokens.touchesPrevious(i) ? "" : " ").append(tokens.at(i));
        }
        return '"' + text.toString().replaceAll("[\"\\\\]", "\\\\$0") + '"';
    }
}
