/** The tool behind {@code ./offload compatible}. */
@NullMarked
package org.offload4j.compatibility;

import org.jspecify.annotations.NullMarked;
