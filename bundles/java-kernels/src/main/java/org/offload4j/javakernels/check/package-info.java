/**
 * Refuses kernels that could be written in C, but would not mean there what they mean on the JVM.
 */
@NullMarked
package org.offload4j.javakernels.check;

import org.jspecify.annotations.NullMarked;
