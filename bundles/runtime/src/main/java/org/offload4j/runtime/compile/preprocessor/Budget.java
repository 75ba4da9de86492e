package org.offload4j.runtime.compile.preprocessor;

import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/** Bounds the work on one source, over all its variants, so that a runaway macro ends in a refusal. */
final class Budget {
    /** As in clang, for brackets. It also bounds includes and macros in the arguments of macros. */
    static final int DEEPEST = 256;

    private static final int MOST_TOKENS = 16_000_000;
    private static final int MOST_FORKS = 1023;

    private final String source;
    private long tokens;
    private int forks;

    Budget(String source) {
        this.source = source;
    }

    void spendTokens(int count) {
        tokens += count;
        if (tokens > MOST_TOKENS) {
            throw refusal("is too large: reading it and expanding its macros takes over " + MOST_TOKENS + " tokens");
        }
    }

    void spendFork(String condition) {
        if (++forks > MOST_FORKS) {
            throw refusal("tests the compiler's own macros in over " + (MOST_FORKS + 1) + " combinations; the last is "
                    + condition);
        }
    }

    private OffloadException refusal(String why) {
        return new OffloadException(ErrorCode.COMPILE_FAILED, source + " " + why);
    }
}
