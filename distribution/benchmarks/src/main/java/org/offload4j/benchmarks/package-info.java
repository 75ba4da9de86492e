/** {@code offload bench}: JMH benchmarks of the public API, each timed beside a peer. */
@NullMarked
package org.offload4j.benchmarks;

import org.jspecify.annotations.NullMarked;
