package org.offload4j.runtime.core;

import java.util.Collection;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/** The exceptions that many classes here throw. */
final class Errors {
    static final System.Logger LOG = System.getLogger("org.offload4j");

    private Errors() {}

    static OffloadException invalid(String message) {
        return new OffloadException(ErrorCode.INVALID_ARGUMENT, message);
    }

    static OffloadException notFound(String what, String plural, Collection<String> present) {
        String others = present.isEmpty() ? "there are no " + plural : plural + ": " + String.join(", ", present);
        return new OffloadException(ErrorCode.NOT_FOUND, "no " + what + "; " + others);
    }

    /** Leaves the interrupt flag set, for the caller's callers. */
    static void checkInterrupt(String activity) {
        if (Thread.currentThread().isInterrupted()) {
            throw new OffloadException(ErrorCode.INTERRUPTED, "interrupted while " + activity);
        }
    }

    /** Casts an API type to the class that implements it here. */
    static <T> T own(Class<T> type, @Nullable Object handle, String what) {
        if (!type.isInstance(handle)) {
            throw invalid(handle == null ? "the " + what + " is null" : "the " + what + " is not from this runtime");
        }
        return type.cast(handle);
    }
}
