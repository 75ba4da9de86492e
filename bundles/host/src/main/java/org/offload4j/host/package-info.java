/** The host CPU as a device: kernels are functions of shared objects, run on threads of the JVM. */
@NullMarked
package org.offload4j.host;

import org.jspecify.annotations.NullMarked;
