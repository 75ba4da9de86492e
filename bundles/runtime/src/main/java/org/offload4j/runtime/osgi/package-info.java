/** Offers the runtime as OSGi services, and manages backends as bundles. */
@NullMarked
package org.offload4j.runtime.osgi;

import org.jspecify.annotations.NullMarked;
