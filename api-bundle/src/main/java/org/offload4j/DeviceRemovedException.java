package org.offload4j;

/** The handle's backend has gone, or a forced reload has revoked it. The handle never works again, but a new one for the same device may. */
public final class DeviceRemovedException extends OffloadException {
    private static final long serialVersionUID = 1;

    /**
     * Makes an exception.
     *
     * @param code {@link ErrorCode#DEVICE_REMOVED}, or {@link ErrorCode#UNINITIALISED} if the runtime went with it
     */
    public DeviceRemovedException(ErrorCode code, String message) {
        super(code, message);
    }
}
