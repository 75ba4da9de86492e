/**
 * Ordering. A {@code Timeline} numbers the operations of one driver's queue, and a {@code WorkQueue} adds them through a
 * {@code Submission}. A {@code Resource} remembers which operations use it, and the {@code Sweeper} releases it after them.
 *
 * <p>It may use {@code device} and what that may use. It knows nothing of buffers or kernels, beyond addresses and names.
 */
@NullMarked
package org.offload4j.runtime.queue;

import org.jspecify.annotations.NullMarked;
