package org.offload4j;

/** The device has failed, and every later call fails with the same cause. Its handles can still be closed. */
public final class DeviceLostException extends OffloadException {
    private static final long serialVersionUID = 1;

    /** Makes an exception. */
    public DeviceLostException(String message) {
        super(ErrorCode.DEVICE_LOST, message);
    }
}
