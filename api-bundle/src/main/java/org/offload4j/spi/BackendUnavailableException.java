package org.offload4j.spi;

/** The machine has no driver or no device for a backend. The message is shown to users as the reason. */
public final class BackendUnavailableException extends Exception {
    private static final long serialVersionUID = 1;

    /** Makes an exception. */
    public BackendUnavailableException(String reason) {
        super(reason);
    }
}
