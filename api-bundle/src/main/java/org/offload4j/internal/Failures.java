package org.offload4j.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/** Gathers the failures of steps that must all be tried. It is for one thread at a time. */
public final class Failures {
    private record Failure(String text, Throwable cause) {}

    private final List<Failure> failures = new ArrayList<>();

    /** Makes an empty collection. */
    public Failures() {}

    /** Runs a step, and keeps whatever it throws. */
    public void attempt(String what, Runnable step) {
        try {
            step.run();
        } catch (RuntimeException | Error e) {
            add(what, e);
        }
    }

    /** Keeps a failure to do {@code what}. */
    public void add(String what, Throwable cause) {
        failures.add(new Failure("could not " + what + ": " + describe(cause), cause));
    }

    /** Keeps all of another collection's failures. */
    public void addAll(Failures other) {
        failures.addAll(other.failures);
    }

    /** Whether nothing has failed. */
    public boolean isEmpty() {
        return failures.isEmpty();
    }

    /** Throws one exception that names every failure and has each as a suppressed one, if there are any. */
    public void throwIfAny(String context) {
        if (!failures.isEmpty()) {
            OffloadException all = new OffloadException(ErrorCode.BACKEND_FAILURE, context + ": " + this);
            failures.forEach(failure -> all.addSuppressed(failure.cause()));
            throw all;
        }
    }

    /** An exception's message, or its type where the message alone would say too little. */
    public static String describe(Throwable failure) {
        String message = failure.getMessage();
        return message == null || failure instanceof Error ? failure.toString() : message;
    }

    /** The failures on one line, with repeats left out. */
    @Override
    public String toString() {
        return failures.stream().map(Failure::text).distinct().collect(Collectors.joining("; "));
    }
}
