package org.offload4j;

import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** An image that is loaded on a device. Each load has globals of its own. */
@ProviderType
public interface Program extends AutoCloseable {
    /** The names of its kernels, sorted. */
    List<String> kernelNames();

    /**
     * Finds a kernel.
     *
     * @throws OffloadException with {@link ErrorCode#NOT_FOUND}, listing the kernels that are present
     */
    Kernel kernel(String name);

    /**
     * A view of an exported variable, which works until the program is closed. It is read-only if the variable is.
     *
     * @throws OffloadException with {@link ErrorCode#NOT_FOUND}, listing the variables that are present
     */
    <A> DeviceBuffer<A> global(String name, Class<A> arrayType);

    /**
     * The compiler's warnings about the source, even if the image came from the cache. Each may have several lines. There are
     * none for an image that was built ahead, or for kernels in Java.
     */
    List<String> warnings();

    /** Refuses further launches, and unloads the image once the queued ones have ended. Does not block. */
    @Override
    void close();
}
