package org.offload4j;

/** An allocation did not fit. The device still works. */
public final class OutOfDeviceMemoryException extends OffloadException {
    private static final long serialVersionUID = 1;

    /** Makes an exception. */
    public OutOfDeviceMemoryException(String message) {
        super(ErrorCode.OUT_OF_MEMORY, message);
    }
}
