/** The shell's bundle. */
@NullMarked
package org.offload4j.shell;

import org.jspecify.annotations.NullMarked;
