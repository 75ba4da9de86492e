package org.offload4j.runtime.image;

import java.util.Map;
import org.offload4j.DeviceInfo;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/**
 * Code for one architecture, with what it declares.
 *
 * @param architecture what it was built for, in the words of {@link DeviceInfo#architecture}
 * @param bytes what the driver is given
 * @param kernels its kernels by name
 * @param globals its exported variables by name
 */
@SuppressWarnings("ArrayRecordComponent")
public record Image(
        String architecture, byte[] bytes, Map<String, KernelSymbol> kernels, Map<String, GlobalSymbol> globals) {
    /** Far above real images, and within what one array can hold. */
    public static final int LARGEST = 1 << 30;

    /** Reads an image, or throws with {@link ErrorCode#INVALID_IMAGE}. */
    public static Image parse(String name, byte[] bytes) {
        try {
            return ElfImages.read(bytes);
        } catch (BadImageException e) {
            throw new OffloadException(ErrorCode.INVALID_IMAGE, name + " is not a usable image: " + e.getMessage());
        }
    }
}
