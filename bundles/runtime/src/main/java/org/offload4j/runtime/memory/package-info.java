/** The caching pool. It knows nothing of queues or owners: a block that it is given back is free to reuse. */
@NullMarked
package org.offload4j.runtime.memory;

import org.jspecify.annotations.NullMarked;
