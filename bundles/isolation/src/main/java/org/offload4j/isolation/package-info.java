/** Runs any backend in a child process. {@code parent} and {@code child} are the two sides, and {@code link} is what both use. */
@NullMarked
package org.offload4j.isolation;

import org.jspecify.annotations.NullMarked;
