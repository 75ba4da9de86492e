/**
 * Finds loops and branches among the jumps, and moves range checks out of loops.
 */
@NullMarked
package org.offload4j.javakernels.analyse;

import org.jspecify.annotations.NullMarked;
