package org.offload4j.amdgpu;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.offload4j.spi.ArgumentLayout;

/**
 * A packet or a copy, with the signal that tells of its end and a block for its arguments. An operation is one or more
 * steps. Between uses it waits in a pool, so in a steady state nothing is created.
 */
final class Step {
    final long signal;

    /** Host memory that the GPU can read, of {@link ArgumentLayout#LARGEST} bytes. */
    final long block;

    /** How many unfinished steps, of any queue, wait for the signal. Until none does, it must not be reset. */
    final AtomicInteger waiters = new AtomicInteger();

    /** It becomes true under the step's monitor, so that no one takes the signal for a packet's and fires it. */
    boolean isCopy;

    // The rest belongs to the queue that has the step.
    boolean endsOperation;

    @Nullable
    Step afterOwn;

    @Nullable
    Step afterOther;

    Step(long signal, long block) {
        this.signal = signal;
        this.block = block;
    }

    /** Notes that this step has been queued to wait for others. */
    void follow(@Nullable Step own, @Nullable Step other) {
        afterOwn = own;
        afterOther = other;
        countWaiters(1);
    }

    void stopFollowing() {
        countWaiters(-1);
        afterOwn = null;
        afterOther = null;
    }

    private void countWaiters(int change) {
        if (afterOwn != null) {
            afterOwn.waiters.addAndGet(change);
        }
        if (afterOther != null) {
            afterOther.waiters.addAndGet(change);
        }
    }
}
