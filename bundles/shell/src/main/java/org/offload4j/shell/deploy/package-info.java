/** Makes Felix File Install say in one line what is wrong with a file. */
@NullMarked
package org.offload4j.shell.deploy;

import org.jspecify.annotations.NullMarked;
