package org.offload4j.examples;

import java.io.PrintWriter;
import java.util.Locale;
import org.offload4j.internal.LifecycleLog;

/** Prints the runtime's lifecycle log and the demo's own notes, in the order in which they happened. */
final class Journal {
    private final PrintWriter out;
    private long position;

    Journal(PrintWriter out) {
        this.out = out;
    }

    synchronized void heading(String text) {
        catchUp();
        out.println();
        out.println(text);
        out.flush();
    }

    synchronized void note(String who, String what) {
        catchUp();
        print(who, what);
    }

    synchronized void catchUp() {
        for (LifecycleLog.Entry entry : LifecycleLog.since(position)) {
            String step = entry.step().name().toLowerCase(Locale.ROOT).replace('_', ' ');
            print(entry.backend(), entry.detail().isEmpty() ? step : step + ": " + entry.detail());
            position = entry.number();
        }
    }

    private void print(String who, String what) {
        out.printf("  %-8s %s%n", who, what);
        out.flush();
    }
}
