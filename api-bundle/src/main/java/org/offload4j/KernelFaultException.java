package org.offload4j;

/**
 * A kernel stopped before its end. What it was writing is undefined, and the device still works.
 *
 * <p>The first wait on the queue that covers the launch throws this: {@code run}, {@code finish}, {@code download},
 * {@code close} or an event. The launch's own event throws it every time. Kernels that were queued behind it
 * before then do not run, and their events throw too. Copies, and work on other queues, go on.
 *
 * <p>With the setting {@code check}, this also reports a kernel that wrote beside a buffer or to a const one. Such a kernel
 * has run to its end, and those behind it run too.
 */
public final class KernelFaultException extends OffloadException {
    private static final long serialVersionUID = 1;

    /** Makes an exception. */
    public KernelFaultException(String message) {
        super(ErrorCode.KERNEL_FAULT, message);
    }

    /** Makes an exception for a kernel in Java, whose cause is what the kernel would have thrown on the JVM. */
    public KernelFaultException(String message, Throwable cause) {
        super(ErrorCode.KERNEL_FAULT, message, cause);
    }
}
