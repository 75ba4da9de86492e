/** Runs programs that use OpenMP's target constructs. */
@NullMarked
package org.offload4j.openmp;

import org.jspecify.annotations.NullMarked;
