package org.offload4j.amdgpu;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.offload4j.spi.NativeFunction;
import org.offload4j.spi.Releases;

/** A queue's unfinished steps, in order, and its spare ones. */
final class StepLine {
    private final AmdgpuDevice device;
    private final @Nullable Timings timings;
    private final NativeFunction load;
    private final NativeFunction store;
    private final RoomyDeque<Step> unfinished = new RoomyDeque<>();
    private final RoomyDeque<Step> spare = new RoomyDeque<>();
    private long finished;

    StepLine(AmdgpuDevice device, @Nullable Timings timings) {
        this.device = device;
        this.timings = timings;
        load = device.hsa.bound(HsaFunction.hsa_signal_load_scacquire);
        store = device.hsa.bound(HsaFunction.hsa_signal_store_screlease);
    }

    /** The step to submit next, with its signal at 1. It stays a spare until it is {@linkplain #add added}. */
    Step next(boolean isCopy) {
        checkSound();
        if (spare.items.isEmpty() || spare.items.getFirst().waiters.get() > 0) {
            int steps = spare.items.size() + unfinished.items.size() + 1;
            spare.reserve(steps);
            unfinished.reserve(steps);
            spare.items.addFirst(device.steps.take());
        }
        Step step = spare.items.getFirst();
        if (isCopy) {
            synchronized (step) {
                step.isCopy = true;
            }
        } else {
            step.isCopy = false;
        }
        store.call(step.signal, 1);
        return step;
    }

    void add(boolean endsOperation, @Nullable Step afterOwn, @Nullable Step afterOther) {
        Step step = spare.items.removeFirst();

        step.endsOperation = endsOperation;
        step.follow(afterOwn, afterOther);
        unfinished.items.addLast(step);
    }

    /** For an operation whose first steps are under way, and so can no longer be refused. */
    void endInFailure(String why) {
        unfinished.items.getLast().endsOperation = true;
        device.steps.fail(why);
    }

    @Nullable
    Step last() {
        return unfinished.items.peekLast();
    }

    @Nullable
    Step lastIfCopy() {
        Step last = last();
        return last != null && last.isCopy ? last : null;
    }

    /** The last step of an operation, or null if that has been seen to finish. */
    @Nullable
    Step endOf(long operation) {
        // After a failure steps are retired without being counted.
        checkSound();
        return operation <= finished
                ? null
                : unfinished.items.stream()
                        .filter(step -> step.endsOperation)
                        .skip(operation - finished - 1)
                        .findFirst()
                        .orElseThrow();
    }

    long poll(long wanted) {
        device.hsa.checkNoFault();
        while (finished < wanted && isSound()) {
            Step step = unfinished.items.getFirst();
            long value = load.call(step.signal);
            if (value > 0) {
                // It may be stuck behind another queue's copy, by a wait or on a shared ring, with no one polling that.
                device.steps.fireFailedCopiesNowAndThen();
                return finished;
            } else if (value < 0) {
                device.steps.fireFailedCopies();
            } else if (isSound()) {
                if (timings != null) {
                    timings.note(step, finished + 1);
                }
                finished += step.endsOperation ? 1 : 0;
                retireFirst();
            }
        }
        return finished >= wanted ? finished : wind();
    }

    /**
     * After a failure, throws once the GPU has let go of all that this queue's work names, since the runtime will then
     * free it. What will never fire is fired by hand, so that the copies behind it can end.
     */
    private long wind() {
        device.steps.fireFailedCopies();
        boolean stopped = device.hardware.hasError();
        if (stopped) {
            device.hardware.destroy(new Releases());
            device.steps.firePackets();
        }
        while (!unfinished.items.isEmpty()) {
            Step step = unfinished.items.getFirst();
            if (load.call(step.signal) > 0 && (step.isCopy || !stopped)) {
                return finished;
            }
            store.call(step.signal, 0);
            retireFirst();
        }
        device.hardware.checkHealthy();
        throw device.steps.failure();
    }

    /** A signal is also fired by hand after a failure, so one that has fired counts only if this still holds afterwards. */
    private boolean isSound() {
        return !device.steps.hasFailed() && !device.hardware.hasError();
    }

    private void checkSound() {
        device.hardware.checkHealthy();
        if (device.steps.hasFailed()) {
            throw device.steps.failure();
        }
    }

    private void retireFirst() {
        Step step = unfinished.items.removeFirst();
        step.stopFollowing();
        spare.items.addLast(step);
    }

    Timings timings() {
        return requireNonNull(timings);
    }

    void close() {
        device.steps.give(spare.items);
    }
}
