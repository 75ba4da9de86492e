/** The child process, which starts one backend and does what the parent asks of it. */
@NullMarked
package org.offload4j.isolation.child;

import org.jspecify.annotations.NullMarked;
