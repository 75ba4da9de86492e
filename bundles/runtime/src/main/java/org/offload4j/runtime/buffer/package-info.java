/**
 * Device memory with owners. An {@code Allocation} is a block of a pool, listed in its owner's {@code Ledger}, and a
 * {@code BufferRange} is a typed part of one. {@code Transfers} copies and fills ranges on a queue. A {@code WrappedSegment} is
 * memory of a user's own, whose arena is held open. {@code LaunchCheck} and {@code FreshMemory} serve checked mode.
 *
 * <p>It may use {@code queue}, {@code memory} and the layers below those. It knows nothing of kernels.
 */
@NullMarked
package org.offload4j.runtime.buffer;

import org.jspecify.annotations.NullMarked;
