package org.offload4j.examples;

/** Ends the demo, with a message for its user. */
final class DemoFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    DemoFailure(String message) {
        super(message);
    }
}
