/**
 * Moving a backend's data from one plugin to the next. {@code Reload} is the order of the steps, and {@code Migration}
 * does them on the devices. Replacing the bundle in between is left to {@code osgi}.
 *
 * <p>It may use {@code backend} and the layers below.
 */
@NullMarked
package org.offload4j.runtime.reload;

import org.jspecify.annotations.NullMarked;
