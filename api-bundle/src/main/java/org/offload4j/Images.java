package org.offload4j;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ProviderType;

/** Builds and examines the files that {@link Device#load} takes. */
@ProviderType
public interface Images {
    /**
     * Compiles a source for each target, and returns the images in LLVM's offload container. Blocks while compilers run.
     *
     * @param targets such as {@code host} (this very CPU), {@code x86-64} (any), {@code sm_80}, {@code gfx942} or {@code ve3};
     *     or an architecture for which a running backend states a compiler, even if it has no device
     * @throws OffloadException with {@link ErrorCode#COMPILE_FAILED} and the compiler's diagnostics
     */
    byte[] compile(KernelSource source, List<String> targets);

    /** The same, and passes on each different {@linkplain Program#warnings warning}, in this thread. */
    byte[] compile(KernelSource source, List<String> targets, Consumer<String> warnings);

    /** The C that {@link Device#compile(Class)} makes of a class, to read or to {@linkplain #compile build ahead}. */
    KernelSource translate(Class<?> kernels);

    /** The C that {@link DeviceQueue#forEach} makes of a lambda. */
    KernelSource translate(Work.Body body);

    /** The C for a {@code .java} or {@code .class} file, whose include folders are its class path. Other source stays as it is. */
    KernelSource translate(KernelSource source);

    /**
     * Describes each image in a file.
     *
     * @throws OffloadException with {@link ErrorCode#INVALID_IMAGE} if the file is damaged or of an unknown kind
     */
    List<ImageInfo> inspect(Path file);
}
