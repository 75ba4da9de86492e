/** The Gogo commands in the scope {@code offload}. */
@NullMarked
package org.offload4j.shell.commands;

import org.jspecify.annotations.NullMarked;
