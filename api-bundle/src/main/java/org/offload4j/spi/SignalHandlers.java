package org.offload4j.spi;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Saves the process's signal handlers before the first of overlapping driver calls, and restores them after each. */
final class SignalHandlers {
    /** HUP, INT, QUIT, ILL, TRAP, ABRT, BUS, FPE, USR1, SEGV, USR2, PIPE, TERM, XCPU, XFSZ and SYS. */
    private static final int[] SIGNALS = {1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 15, 24, 25, 31};

    /** Room for a {@code struct sigaction}, which starts with the handler. */
    private static final long ACTION = 256;

    private static final NativeFunction SIGACTION = NativeFunction.ofLibc("sigaction", "ill");
    private static final MemorySegment SAVED = Arena.ofAuto().allocate(ACTION * (SIGNALS.length + 1), 8);
    private static int guards;

    private SignalHandlers() {}

    static synchronized void enter() {
        if (guards == 0) {
            for (int i = 0; i < SIGNALS.length; i++) {
                SIGACTION.call(SIGNALS[i], 0, SAVED.address() + i * ACTION);
            }
        }
        guards++;
    }

    static synchronized void leave() {
        guards--;
        long current = SIGNALS.length * ACTION;
        for (int i = 0; i < SIGNALS.length; i++) {
            SIGACTION.call(SIGNALS[i], 0, SAVED.address() + current);
            if (SAVED.get(JAVA_LONG, current) != SAVED.get(JAVA_LONG, i * ACTION)) {
                SIGACTION.call(SIGNALS[i], SAVED.address() + i * ACTION, 0);
            }
        }
    }
}
