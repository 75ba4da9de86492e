package org.offload4j.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/**
 * Gathers the failures of steps that must all be tried. It is for one thread at a time.
 *
 * <p>Gathering never throws, even if the Java heap is full, so the next step always runs.
 */
public final class Failures {
    private record Failure(String what, Throwable cause) {}

    private final List<Failure> failures = new ArrayList<>();

    /** The first failure for which the list had no memory. */
    private @Nullable Throwable unlisted;

    /** Makes an empty collection. */
    public Failures() {}

    /** Runs a step, and keeps whatever it throws. */
    public void attempt(String what, Runnable step) {
        try {
            step.run();
        } catch (Throwable e) {
            add(what, e);
        }
    }

    /** Keeps a failure to do {@code what}. */
    public void add(String what, Throwable cause) {
        try {
            failures.add(new Failure(what, cause));
        } catch (OutOfMemoryError full) {
            keepUnlisted(cause);
        }
    }

    /** Keeps all of another collection's failures. */
    public void addAll(Failures other) {
        for (int i = 0; i < other.failures.size(); i++) {
            Failure failure = other.failures.get(i);
            add(failure.what(), failure.cause());
        }
        keepUnlisted(other.unlisted);
    }

    private void keepUnlisted(@Nullable Throwable cause) {
        if (unlisted == null) {
            unlisted = cause;
        }
    }

    /** Whether nothing has failed. */
    public boolean isEmpty() {
        return failures.isEmpty() && unlisted == null;
    }

    /** Throws one exception that names every failure and has each as a suppressed one, if there are any. */
    public void throwIfAny(String context) {
        if (!isEmpty()) {
            OffloadException all = new OffloadException(ErrorCode.BACKEND_FAILURE, context + ": " + this);
            all().forEach(failure -> all.addSuppressed(failure.cause()));
            throw all;
        }
    }

    /** An exception's message, or its type where the message alone would say too little. */
    public static String describe(Throwable failure) {
        try {
            String message = failure.getMessage();
            return message == null || failure instanceof Error ? failure.toString() : message;
        } catch (Throwable unreadable) {
            // A driver's own exception class can throw here too.
            return failure.getClass().getName();
        }
    }

    /** The failures on one line, with repeats left out. */
    @Override
    public String toString() {
        return all().map(failure -> "could not " + failure.what() + ": " + describe(failure.cause()))
                .distinct()
                .collect(Collectors.joining("; "));
    }

    private Stream<Failure> all() {
        return Stream.concat(
                failures.stream(), Stream.ofNullable(unlisted).map(cause -> new Failure("complete a step", cause)));
    }
}
