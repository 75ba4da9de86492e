/**
 * Owns what NVIDIA's compilers need: the translation of C into CUDA C++, NVRTC as a command, and the edits to their PTX.
 *
 * <p>It may use {@code compile.source}, and no other package of the runtime.
 */
@NullMarked
package org.offload4j.runtime.compile.cuda;

import org.jspecify.annotations.NullMarked;
