/** Reads what clang's code passes, and talks to the C library that forwards it. */
@NullMarked
package org.offload4j.openmp.abi;

import org.jspecify.annotations.NullMarked;
