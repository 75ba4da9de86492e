package org.offload4j.amdgpu;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceLostException;
import org.offload4j.spi.ArgumentLayout;
import org.offload4j.spi.Releases;

/** A device's signals and argument blocks. It keeps as many as have been in use at once, until the teardown. */
final class StepPool {
    private static final int BLOCKS_AT_ONCE = 64;
    private static final long NANOS_BETWEEN_SEARCHES = 50_000_000;

    private final HsaRuntime hsa;
    private final AmdgpuMemory memory;
    private final Deque<Step> idle = new ArrayDeque<>();
    private final List<Step> all = new ArrayList<>();
    private final List<Long> allocations = new ArrayList<>();

    /**
     * Why an operation that was accepted has not been carried out. It holds for all queues, since any may wait for that
     * operation's signal, and it is set before that signal fires.
     */
    private final AtomicReference<@Nullable String> failure = new AtomicReference<>();

    private volatile long lastSearch = System.nanoTime();

    StepPool(HsaRuntime hsa, AmdgpuMemory memory) {
        this.hsa = hsa;
        this.memory = memory;
    }

    synchronized Step take() {
        if (!idle.isEmpty()) {
            return idle.remove();
        }
        if (all.size() == allocations.size() * BLOCKS_AT_ONCE) {
            allocations.add(memory.allocateForArguments((long) BLOCKS_AT_ONCE * ArgumentLayout.LARGEST));
        }
        long block = allocations.get(all.size() / BLOCKS_AT_ONCE)
                + (long) (all.size() % BLOCKS_AT_ONCE) * ArgumentLayout.LARGEST;
        all.add(new Step(hsa.get(HsaFunction.hsa_signal_create, 0, 0, 0), block));
        return all.getLast();
    }

    /** Takes back the steps of a queue that is destroyed, for which no one waits. */
    synchronized void give(Collection<Step> steps) {
        idle.addAll(steps);
    }

    void fail(String why) {
        failure.compareAndSet(null, why);
    }

    boolean hasFailed() {
        return failure.get() != null;
    }

    DeviceLostException failure() {
        return new DeviceLostException(failure.get() + "; restarting the backend recovers the device");
    }

    /** A copy that fails leaves its signal below zero, and so holds up whatever waits for it, on any queue. */
    synchronized void fireFailedCopies() {
        for (Step step : all) {
            if (hsa.bound(HsaFunction.hsa_signal_load_scacquire).call(step.signal) < 0) {
                fail("a copy failed");
                hsa.bound(HsaFunction.hsa_signal_store_screlease).call(step.signal, 0);
            }
        }
    }

    /** For every poll that finds its work unfinished. The search reads each signal, and holds up {@link #take}. */
    void fireFailedCopiesNowAndThen() {
        long now = System.nanoTime();
        if (now - lastSearch >= NANOS_BETWEEN_SEARCHES) {
            lastSearch = now;
            fireFailedCopies();
        }
    }

    /** Once the rings have gone, their packets never will. Any queue's copy may be stuck behind one that waits for them. */
    synchronized void firePackets() {
        for (Step step : all) {
            synchronized (step) {
                if (!step.isCopy) {
                    hsa.bound(HsaFunction.hsa_signal_store_screlease).call(step.signal, 0);
                }
            }
        }
    }

    synchronized void destroySignals(Releases releases) {
        all.forEach(step -> releases.attempt(() -> hsa.call(HsaFunction.hsa_signal_destroy, step.signal)));
        all.clear();
        idle.clear();
    }

    synchronized void freeBlocks(Releases releases) {
        allocations.forEach(address -> releases.attempt(() -> memory.free(address)));
    }
}
