/** Embeds Felix, for {@link org.offload4j.Offload#open} and for the command line. */
@NullMarked
package org.offload4j.launcher;

import org.jspecify.annotations.NullMarked;
