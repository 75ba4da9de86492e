package org.offload4j.selftest;

import java.lang.reflect.Array;
import java.util.Objects;
import java.util.function.IntConsumer;
import org.offload4j.ErrorCode;
import org.offload4j.KernelFaultException;
import org.offload4j.OffloadException;

/** The assertions of the checks. Each throws {@link Mismatch}. */
final class Expect {
    private static final int ATTEMPTS = 7;

    private Expect() {}

    static void that(boolean condition, String otherwise) {
        if (!condition) {
            throw new Mismatch(otherwise);
        }
    }

    static void equal(String what, long expected, long actual) {
        that(expected == actual, what + " is " + actual + ", not " + expected);
    }

    /** Compares two primitive arrays, and names the first difference. */
    static <A> void same(String what, A expected, A actual) {
        if (Objects.deepEquals(expected, actual)) {
            return;
        }
        int length = Array.getLength(expected);
        equal(what + ": the length", length, Array.getLength(actual));
        for (int i = 0; i < length; i++) {
            Object wanted = Array.get(expected, i);
            Object found = Array.get(actual, i);
            if (!wanted.equals(found)) {
                throw new Mismatch(
                        "%s: element %d of %d is %s, not %s".formatted(what, i, length, show(found), show(wanted)));
            }
        }
    }

    private static Object show(Object element) {
        return element instanceof Character character ? (Object) (int) character : element;
    }

    /** Passes on any other failure of the call, since that says more than a mismatch would. */
    static void refused(String what, ErrorCode code, Runnable call) {
        that(isRefused(code, call), what + " was accepted");
    }

    /** The call must throw a fault whose message has all the words. */
    static void faults(Runnable call, String... words) {
        try {
            call.run();
        } catch (KernelFaultException e) {
            for (String word : words) {
                that(e.getMessage().contains(word), "'" + word + "' is missing from: " + e.getMessage());
            }
            return;
        }
        throw new Mismatch("no fault was reported");
    }

    static boolean isRefused(ErrorCode code, Runnable call) {
        try {
            call.run();
            return false;
        } catch (OffloadException e) {
            if (e.code() != code) {
                throw e;
            }
            return true;
        }
    }

    /**
     * For a measurement that the scheduler or another user of the device can spoil: one good attempt is enough. Each is
     * given a factor, twice the last, by which it may lengthen its work.
     */
    static void onSomeAttempt(IntConsumer attempt) {
        for (int tried = 1; ; tried++) {
            try {
                attempt.accept(1 << (tried - 1));
                return;
            } catch (Mismatch e) {
                if (tried == ATTEMPTS) {
                    throw e;
                }
            }
        }
    }
}
