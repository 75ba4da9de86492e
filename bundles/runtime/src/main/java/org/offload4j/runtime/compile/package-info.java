/** Turns C into images with the machine's compilers, and caches the results. */
@NullMarked
package org.offload4j.runtime.compile;

import org.jspecify.annotations.NullMarked;
