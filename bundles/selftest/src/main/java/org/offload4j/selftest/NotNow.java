package org.offload4j.selftest;

/** A check cannot run without harming the device's other users. */
final class NotNow extends RuntimeException {
    private static final long serialVersionUID = 1;

    NotNow(String reason) {
        super(reason);
    }
}
