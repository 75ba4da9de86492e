/** Feeds Gogo from a terminal, a pipe, a script or the process's arguments. */
@NullMarked
package org.offload4j.shell.console;

import org.jspecify.annotations.NullMarked;
