package org.offload4j.runtime.trace;

import java.util.Locale;

/** Logs a line for each call and lifecycle step. */
final class CallLog implements Tracer.Listener {
    @Override
    public void accept(TraceEvent event) {
        switch (event) {
            case TraceEvent.Call call ->
                log(String.format(Locale.ROOT, "%s in %.1f us", call.text(), (call.end() - call.start()) / 1e3));
            case TraceEvent.Lifecycle step ->
                log(step.entry().backend() + ": " + step.step()
                        + (step.entry().detail().isEmpty()
                                ? ""
                                : ": " + step.entry().detail()));
            case TraceEvent.Work _ -> {}
        }
    }

    private static void log(String line) {
        System.getLogger("org.offload4j.trace").log(System.Logger.Level.INFO, line);
    }
}
