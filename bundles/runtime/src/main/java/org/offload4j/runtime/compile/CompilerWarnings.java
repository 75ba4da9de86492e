package org.offload4j.runtime.compile;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Picks the warnings out of what a compiler has written. */
public final class CompilerWarnings {
    static final int MOST = 100;
    private static final int LONGEST = 4000;

    /** A warning, with the lines that quote the source. Those are indented, or in an older clang lie above a caret. */
    private static final Pattern WARNING =
            Pattern.compile("(?m)^(?=\\S)(.*\\bwarning: .*)(?:\\n\\h.*|\\n.*\\n[\\h~]*+\\^.*)*+");

    private CompilerWarnings() {}

    /** A macro that repeats its argument also repeats the warnings about it, so each is given once. */
    public static List<String> in(String log) {
        Map<String, String> byFirstLine = new LinkedHashMap<>();
        for (MatchResult warning : WARNING.matcher(log).results().toList()) {
            byFirstLine.putIfAbsent(warning.group(1), warning.group().stripTrailing());
        }
        return byFirstLine.values().stream()
                .limit(MOST)
                .map(text -> text.length() > LONGEST ? text.substring(0, LONGEST) + "..." : text)
                .toList();
    }
}
