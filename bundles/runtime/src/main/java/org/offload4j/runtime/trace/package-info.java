/** One source of events, the {@link org.offload4j.runtime.trace.Tracer}, and the three places that they go to. */
@NullMarked
package org.offload4j.runtime.trace;

import org.jspecify.annotations.NullMarked;
