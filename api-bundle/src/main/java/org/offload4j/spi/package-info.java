/**
 * What a backend implements.
 *
 * <p>A backend is a bundle with the header {@value org.offload4j.spi.BackendActivator#NAME_HEADER}, a
 * {@link org.offload4j.spi.BackendActivator}, a {@link org.offload4j.spi.Plugin} and a
 * {@link org.offload4j.spi.MemoryManager} component. It holds no policy: the runtime validates, pools, owns and orders,
 * and each method here says what has been ensured before it is called. An optional operation returns false by default,
 * and the runtime then does the work another way.
 *
 * <p>A backend reports a failure by throwing, and a call that throws must have had no effect. It throws
 * {@link org.offload4j.OutOfDeviceMemoryException} only if freeing memory would help, and
 * {@link org.offload4j.DeviceLostException} if the device will not work again. Calls come from any thread, virtual
 * ones included, and none may wait for queued work.
 */
@Export
@Version("1.1.0")
@NullMarked
package org.offload4j.spi;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
