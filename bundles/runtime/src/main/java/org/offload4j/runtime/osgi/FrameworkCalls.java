package org.offload4j.runtime.osgi;

import java.util.Objects;
import java.util.function.Supplier;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.internal.Failures;
import org.offload4j.runtime.backend.OffloadRuntime;
import org.osgi.framework.BundleException;

/** Calls the framework, and turns what it throws into an {@link OffloadException}. */
record FrameworkCalls(OffloadRuntime runtime) {
    interface Change {
        void run() throws BundleException;
    }

    <T> T ask(Supplier<T> question) {
        runtime.checkRunning();
        try {
            return question.get();
        } catch (IllegalStateException e) {
            throw failure("the runtime's bundle has stopped", e);
        }
    }

    void change(String what, Change change) {
        // Felix gives up on its locks when the thread is interrupted, which could leave a change half made.
        boolean interrupted = Thread.interrupted();
        try {
            change.run();
        } catch (Throwable e) {
            throw failure("could not " + what, e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    OffloadException failure(String what, Throwable thrown) {
        runtime.checkRunning();
        Throwable cause = Objects.requireNonNullElse(thrown.getCause(), thrown);
        String reason = Failures.describe(cause)
                .replaceAll("(?s) Unresolved requirements:.*", "")
                .replace('\n', ' ');
        return new OffloadException(ErrorCode.BACKEND_FAILURE, what + ": " + reason, cause);
    }
}
