package org.offload4j;

/** Why a call failed. */
public enum ErrorCode {
    /** The runtime has shut down, or could not start. */
    UNINITIALISED,
    /** The handle, or its owner, has been closed. */
    CLOSED,
    /** An argument is wrong. */
    INVALID_ARGUMENT,
    /** There is no such device, backend, kernel, global or file. */
    NOT_FOUND,
    /** An image is damaged, or was built for another device. */
    INVALID_IMAGE,
    /** The compiler is missing, or rejected the source. */
    COMPILE_FAILED,
    /** The device, or this kind of object, cannot do that. */
    UNSUPPORTED,
    /** Something else is using the object; a later try may succeed. */
    BUSY,
    /** The waiting thread was interrupted. */
    INTERRUPTED,
    /** A file could not be read or written. */
    IO,
    /** See {@link OutOfDeviceMemoryException}. */
    OUT_OF_MEMORY,
    /** See {@link DeviceRemovedException}. */
    DEVICE_REMOVED,
    /** See {@link DeviceLostException}. */
    DEVICE_LOST,
    /** See {@link KernelFaultException}. */
    KERNEL_FAULT,
    /** A backend or its driver failed. */
    BACKEND_FAILURE
}
