/**
 * The caching pool: chunks from a driver, split into blocks. It knows nothing of queues or owners, so a block that it is
 * given back is free to reuse. It may use {@code concurrent}.
 */
@NullMarked
package org.offload4j.runtime.memory;

import org.jspecify.annotations.NullMarked;
