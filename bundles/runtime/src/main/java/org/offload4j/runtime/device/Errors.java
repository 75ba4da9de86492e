package org.offload4j.runtime.device;

import java.util.Collection;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.internal.Failures;

/** The exceptions that many classes throw. */
public final class Errors {
    public static final System.Logger LOG = System.getLogger("org.offload4j");

    private Errors() {}

    public static OffloadException invalid(String message) {
        return new OffloadException(ErrorCode.INVALID_ARGUMENT, message);
    }

    public static OffloadException closedArena() {
        return invalid("the segment's arena is closed");
    }

    public static OffloadException notFound(String what, String plural, Collection<String> present) {
        String others = present.isEmpty() ? "there are no " + plural : plural + ": " + String.join(", ", present);
        return new OffloadException(ErrorCode.NOT_FOUND, "no " + what + "; " + others);
    }

    /** Leaves the interrupt flag set, for the caller's callers. */
    public static void checkInterrupt(String activity) {
        if (Thread.currentThread().isInterrupted()) {
            throw new OffloadException(ErrorCode.INTERRUPTED, "interrupted while " + activity);
        }
    }

    /** Runs a step of a teardown, and keeps its failure. A full Java heap is thrown instead, so that the step is run again. */
    public static void attempt(Failures failures, String what, Runnable step) {
        try {
            step.run();
        } catch (OutOfMemoryError e) {
            throw e;
        } catch (Throwable e) {
            failures.add(what, e);
        }
    }

    /** Casts an API type to the class that implements it here. */
    public static <T> T own(Class<T> type, @Nullable Object handle, String what) {
        if (!type.isInstance(handle)) {
            throw invalid(handle == null ? "the " + what + " is null" : "the " + what + " is not from this runtime");
        }
        return type.cast(handle);
    }
}
