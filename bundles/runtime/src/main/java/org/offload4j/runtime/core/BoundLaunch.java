package org.offload4j.runtime.core;

import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.Launch;
import org.offload4j.spi.DriverKernel;

/** A launch whose arguments have been checked. All that is left for each submission is whether they are still open. */
final class BoundLaunch implements Launch {
    private final KernelHandle kernel;
    private final Grid grid;
    private final long[] values;
    private final @Nullable BufferHandle<?>[] buffers;

    /** The slot's generation before the addresses among the values were read. */
    private final int generation;

    /** This launch after a reload. Threads may race to set it, since all its other fields are final. */
    private @Nullable BoundLaunch moved;

    BoundLaunch(KernelHandle kernel, Grid grid, long[] values, @Nullable BufferHandle<?>[] buffers, int generation) {
        this.generation = generation;
        this.kernel = kernel;
        this.grid = grid;
        this.values = values;
        this.buffers = buffers;
    }

    @Override
    public Kernel kernel() {
        return kernel;
    }

    @Override
    public Grid grid() {
        return grid;
    }

    /** Submits the launch. If the caller is going to wait, the driver may run it on this thread. */
    EventHandle submit(Timeline timeline, boolean callerWaits) {
        DeviceSlot slot = kernel.program.device.slot;
        if (slot != timeline.slot) {
            slot.checkUsable();
            timeline.slot.checkUsable();
            throw Errors.invalid("kernel %s is on another device, %s, not on %s"
                    .formatted(kernel.name(), slot.id(), timeline.slot.id()));
        }
        return kernel.isWatchedOn(timeline)
                ? submitWatched(timeline)
                : new EventHandle(timeline, submitPlain(timeline, callerWaits));
    }

    private EventHandle submitWatched(Timeline timeline) {
        WatchedLaunch watched = timeline.watch.prepare(kernel.name());
        try {
            long last = timeline.submit(WatchedLaunch.OPERATIONS, queue -> {
                useAll(timeline);
                BoundLaunch now = current(timeline.slot);
                long[] arguments = watched.begin(now.values, kernel.program.usesHeap);
                timeline.launches.add(kernel.name());
                queue.launch(kernel.driverKernel(), now.grid, arguments);
                timeline.advance();
                watched.readBack(queue);
                return Timeline.Outcome.QUEUED;
            });
            return new EventHandle(timeline, last, watched);
        } catch (RuntimeException e) {
            watched.settle(false);
            throw e;
        }
    }

    private long submitPlain(Timeline timeline, boolean callerWaits) {
        return timeline.submit(queue -> {
            useAll(timeline);
            DriverKernel function = kernel.driverKernel();
            BoundLaunch now = current(timeline.slot);
            timeline.launches.add(kernel.name());
            if (callerWaits
                    && !timeline.timed
                    && timeline.isKnownIdle()
                    && queue.runNow(function, now.grid, now.values)) {
                return Timeline.Outcome.DONE;
            }
            queue.launch(function, now.grid, now.values);
            return callerWaits ? Timeline.Outcome.AWAITED : Timeline.Outcome.QUEUED;
        });
    }

    /** Inside the gate. */
    private BoundLaunch current(DeviceSlot slot) {
        int now = slot.generation();
        if (generation == now) {
            return this;
        }
        BoundLaunch known = moved;
        if (known == null || known.generation != now) {
            long[] fresh = values.clone();
            for (int i = 0; i < buffers.length; i++) {
                BufferHandle<?> buffer = buffers[i];
                fresh[i] = buffer == null ? fresh[i] : buffer.start();
            }
            known = new BoundLaunch(kernel, kernel.plan(grid), fresh, buffers, now);
            moved = known;
        }
        return known;
    }

    private void useAll(Timeline timeline) {
        kernel.program.note(timeline);
        for (BufferHandle<?> buffer : buffers) {
            if (buffer != null) {
                buffer.note(timeline);
            }
        }
        VarHandle.fullFence();
        if (kernel.program.isClosed()) {
            throw kernel.program.closedException();
        }
        for (int i = 0; i < buffers.length; i++) {
            BufferHandle<?> buffer = buffers[i];
            if (buffer != null && !buffer.isOpen()) {
                throw buffer.closed(kernel.describe(i));
            }
        }
    }

    @Override
    public String toString() {
        return kernel.name() + " over " + grid;
    }
}
