/**
 * NVIDIA GPUs, through the CUDA driver API. {@code Cuda} and {@code CudaFunction} declare it, {@code CudaDriver} and
 * {@code BoundContext} check its calls, and the rest is the plugin.
 */
@NullMarked
package org.offload4j.cuda;

import org.jspecify.annotations.NullMarked;
