/**
 * Access to a driver. {@code BackendGate} decides whether a backend may be called now, and {@code DeviceAccess} makes
 * every call and catches whatever it throws. The rest are plain values that the higher layers share.
 *
 * <p>It may use {@code compile}, {@code config}, {@code trace} and {@code concurrent}.
 */
@NullMarked
package org.offload4j.runtime.device;

import org.jspecify.annotations.NullMarked;
