/** What passes between the two processes: calls through pipes, and queued work and data in shared memory. */
@NullMarked
package org.offload4j.isolation.link;

import org.jspecify.annotations.NullMarked;
