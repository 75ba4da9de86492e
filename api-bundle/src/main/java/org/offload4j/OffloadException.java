package org.offload4j;

import org.jspecify.annotations.Nullable;

/** Any failure that Offload4j reports. The first line of the message names the cause. */
public class OffloadException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final ErrorCode code;

    /** Makes an exception with no cause. */
    public OffloadException(ErrorCode code, String message) {
        this(code, message, null);
    }

    /** Makes an exception. */
    public OffloadException(ErrorCode code, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
    }

    /** Why the call failed, for a program to test. */
    public final ErrorCode code() {
        return code;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
