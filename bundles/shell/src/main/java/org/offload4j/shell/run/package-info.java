/** Runs a kernel on arguments that were typed. */
@NullMarked
package org.offload4j.shell.run;

import org.jspecify.annotations.NullMarked;
