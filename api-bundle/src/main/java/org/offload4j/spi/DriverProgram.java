package org.offload4j.spi;

import java.util.List;
import org.offload4j.Parameter;
import org.osgi.annotation.versioning.ConsumerType;

/** A loaded image. Calls on one program never overlap. */
@ConsumerType
public interface DriverProgram {
    /**
     * Finds a kernel that the image declares, by its symbol. This is called once for each.
     *
     * @param parameters all that the entry takes, including those that {@code offload.h} adds
     */
    DriverKernel kernel(String symbol, List<Parameter> parameters, ArgumentLayout layout);

    /** The kernels of source, or of an image in a {@link CodeFormat} that the runtime cannot read. Asked at most once. */
    default List<BuiltKernel> builtKernels() {
        return List.of();
    }

    /** What the driver's compiler wrote, if it was given source. The runtime picks out the lines with {@code warning:}. */
    default String buildLog() {
        return "";
    }

    /** The device address of a variable that the image exports. Called only if the device has that capability. */
    long global(String symbol);

    /** Unloads the image. No queued work uses its kernels or globals, and this is the last call. */
    void unload();
}
