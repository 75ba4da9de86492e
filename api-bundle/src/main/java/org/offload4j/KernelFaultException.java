package org.offload4j;

/** A kernel stopped before its end. What it was writing is undefined, and the device still works. */
public final class KernelFaultException extends OffloadException {
    private static final long serialVersionUID = 1;

    /** Makes an exception. */
    public KernelFaultException(String message) {
        super(ErrorCode.KERNEL_FAULT, message);
    }
}
