/**
 * Programs and launches. {@code LoadedKernel} checks the arguments, and {@code KernelLauncher} resolves addresses, submits and
 * records. {@code FaultWatch} brings back the faults of a queue's kernels, and {@code DeviceHeap} serves their
 * {@code malloc}.
 *
 * <p>It may use {@code buffer}, {@code image} and the layers below those.
 */
@NullMarked
package org.offload4j.runtime.kernel;

import org.jspecify.annotations.NullMarked;
