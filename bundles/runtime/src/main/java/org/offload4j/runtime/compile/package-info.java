/**
 * Owns the way from a kernel's source to the image that a device takes: finding compilers, running them and caching their
 * results. {@link org.offload4j.runtime.compile.DeviceCode} is the entry for a device, and {@link
 * org.offload4j.runtime.compile.ImageTools} for builds ahead of time.
 *
 * <p>It may use its sub-packages, {@code image} and {@code concurrent}. It takes no lock and never calls a driver.
 */
@NullMarked
package org.offload4j.runtime.compile;

import org.jspecify.annotations.NullMarked;
