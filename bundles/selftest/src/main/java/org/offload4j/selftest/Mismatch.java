package org.offload4j.selftest;

/** The device did something other than what a check expected. */
final class Mismatch extends RuntimeException {
    private static final long serialVersionUID = 1;

    Mismatch(String message) {
        super(message);
    }
}
