package org.offload4j.runtime.queue;

import org.jspecify.annotations.Nullable;

/**
 * Work that has to be done inside the gate, though perhaps not at once. Until it is done it has exactly one holder: the
 * thread that runs it, a timeline that it waits for, or the {@link Sweeper}.
 */
public abstract class Cleanup {
    /** Links it into its holder's list. That needs no memory, so a full Java heap cannot make anyone drop it. */
    @Nullable
    Cleanup next;

    /**
     * Does the work, or hands it to a timeline. If this returns false or throws a {@link VirtualMachineError}, it is run
     * again later, so it must not repeat what it has done.
     */
    protected abstract boolean tryCleanUp();
}
