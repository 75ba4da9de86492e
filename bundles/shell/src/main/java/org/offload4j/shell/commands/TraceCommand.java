package org.offload4j.shell.commands;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.offload4j.Offload;
import org.offload4j.Trace;
import org.offload4j.shell.Problems;

/** The one trace that all of the shell's sessions share, so that one attached command can start it and another stop it. */
final class TraceCommand {
    static final String USAGE = "trace start, or trace stop FILE";

    private @Nullable Trace trace;

    synchronized String start(Offload offload) {
        if (trace != null) {
            throw Problems.invalid("a trace has already been started; trace stop FILE saves it");
        }
        trace = offload.startTrace();
        return "tracing";
    }

    /** If the file cannot be written, the trace goes on. */
    synchronized String stop(Path file) {
        if (trace == null) {
            throw Problems.invalid("no trace has been started in this process");
        }
        int events = trace.save(file);
        trace.close();
        trace = null;
        return "wrote " + events + " events to " + file;
    }
}
