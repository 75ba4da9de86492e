/** Lets an operator run commands in this process from another. */
@NullMarked
package org.offload4j.shell.attach;

import org.jspecify.annotations.NullMarked;
