/**
 * A backend's life in the runtime. {@code OffloadRuntime} lists the {@code AttachedBackend}s, a {@code DeviceSlot} puts
 * together the lower layers' parts for one device, and {@code Teardown} is the one way out.
 *
 * <p>It may use {@code kernel} and the layers below. It knows a reload only as a {@code Handover}.
 */
@NullMarked
package org.offload4j.runtime.backend;

import org.jspecify.annotations.NullMarked;
