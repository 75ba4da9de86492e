/**
 * AMD GPUs, directly on the HSA runtime. {@code Hsa} and {@code HsaFunction} declare it, {@code HsaRuntime} checks its
 * calls, and the rest is the plugin.
 */
@NullMarked
package org.offload4j.amdgpu;

import org.jspecify.annotations.NullMarked;
