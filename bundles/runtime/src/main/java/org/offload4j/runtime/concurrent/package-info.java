/** Small parts for sharing state between threads without making them meet on one cache line. */
@NullMarked
package org.offload4j.runtime.concurrent;

import org.jspecify.annotations.NullMarked;
