/** One device's data environment: which host memory has a copy there, and when that is moved. */
@NullMarked
package org.offload4j.openmp.data;

import org.jspecify.annotations.NullMarked;
