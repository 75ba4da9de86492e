package org.offload4j.runtime.concurrent;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * A lock that costs one atomic operation, where a monitor costs two. It is for a stripe, which is rarely contended, and
 * for a few instructions that cannot block.
 */
public abstract class SpinLock extends Padded {
    private static final VarHandle HELD = Fields.find(MethodHandles.lookup(), "held", int.class);

    @SuppressWarnings("unused")
    private volatile int held;

    protected SpinLock() {}

    public final void lock() {
        for (int spins = 0; !HELD.compareAndSet(this, 0, 1); spins++) {
            if (spins < 64) {
                Thread.onSpinWait();
            } else {
                Thread.yield();
            }
        }
    }

    public final void unlock() {
        HELD.setRelease(this, 0);
    }
}
