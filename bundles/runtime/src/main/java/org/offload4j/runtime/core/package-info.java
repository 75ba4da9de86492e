/**
 * Validation, ownership, ordering and teardown, once for all backends and with no OSGi.
 *
 * <p>A handle points to a {@link org.offload4j.runtime.core.DeviceSlot}, and reaches a driver only inside its backend's
 * gate. docs/architecture.md explains how the parts fit.
 */
@NullMarked
package org.offload4j.runtime.core;

import org.jspecify.annotations.NullMarked;
