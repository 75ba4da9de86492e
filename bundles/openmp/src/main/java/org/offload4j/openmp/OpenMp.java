package org.offload4j.openmp;

import java.nio.file.Path;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A service that loads shared libraries whose OpenMP target constructs are to run on this runtime. Each bundle gets an
 * instance of its own, whose libraries are closed when the bundle lets go of it. Any thread may use it.
 *
 * {@snippet :
 * try (OpenMpLibrary library = openMp.load(Path.of("libsolver.so"))) {
 *     MethodHandle solve = Linker.nativeLinker().downcallHandle(library.findOrThrow("solve"), FunctionDescriptor.ofVoid());
 *     solve.invokeExact();
 *     library.check();
 * }
 * }
 */
@ProviderType
public interface OpenMp {
    /**
     * Loads a library that clang 22 has built with {@code -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu}, and runs its
     * constructors. Loading a file again gives another handle on the same copy.
     *
     * @throws OffloadException with {@link ErrorCode#NOT_FOUND} if there is no such file; with {@link
     *     ErrorCode#INVALID_IMAGE} if the loader refuses it; with {@link ErrorCode#UNSUPPORTED} if it is from another
     *     version of clang or has code for GPUs only, or if the process already has LLVM's own libomptarget
     */
    OpenMpLibrary load(Path library);
}
