package org.offload4j.runtime.handles;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.Event;
import org.offload4j.OffloadException;
import org.offload4j.runtime.concurrent.Daemons;
import org.offload4j.runtime.device.Errors;
import org.offload4j.runtime.kernel.FaultWatch;
import org.offload4j.runtime.kernel.WatchedLaunch;
import org.offload4j.runtime.queue.WorkQueue;
import org.offload4j.runtime.trace.Tracer;

/** An operation's number on a queue. For a launch that can fault, it is that of the copy of the fault record. */
record EventHandle(
        WorkQueue queue,
        FaultWatch faults,
        long number,
        @Nullable WatchedLaunch watched) implements Event {
    @Override
    public boolean isDone() {
        return reportIf(queue.timeline().isDone(number));
    }

    @Override
    public void await() {
        Tracer tracer = queue.device().tracer();
        if (tracer.isOn()) {
            tracer.call(this, "await").run(this::join);
        } else {
            join();
        }
    }

    /** Waits as a part of another call. */
    void join() {
        queue.await(number);
        reportIf(true);
    }

    @Override
    public boolean await(Duration timeout) {
        Tracer tracer = queue.device().tracer();
        return tracer.isOn() ? tracer.call(this, "await", timeout).get(() -> join(timeout)) : join(timeout);
    }

    private boolean join(Duration timeout) {
        return reportIf(queue.await(number, Math.max(0, TimeUnit.NANOSECONDS.convert(timeout))));
    }

    private boolean reportIf(boolean done) {
        if (done) {
            faults.report(number);
            if (watched != null) {
                watched.throwIfFaulted();
            }
        }
        return done;
    }

    private long timedNumber() {
        return watched == null ? number : watched.lastKernelNumber();
    }

    @Override
    public CompletionStage<Void> toCompletionStage() {
        CompletableFuture<@Nullable Void> stage = new CompletableFuture<>();
        Runnable complete = () -> {
            try {
                join();
                stage.complete(null);
            } catch (Throwable e) {
                stage.completeExceptionally(e);
            }
        };
        if (queue.timeline().hasPassed(number)) {
            complete.run();
        } else {
            // A thread for each stage, so that no dependent action can hold up another, or the runtime.
            Daemons.startVirtual("offload4j-event", complete);
        }
        return stage.thenAccept(done -> {});
    }

    @Override
    public Duration elapsed() {
        awaitTimed();
        long first = watched == null ? number : watched.kernelNumber();
        Duration own = queue.duration(first);
        return first == timedNumber() ? own : own.plus(queue.between(first, timedNumber()));
    }

    @Override
    public Duration elapsedSince(Event earlier) {
        EventHandle first = Errors.own(EventHandle.class, earlier, "event");
        if (first.queue != queue || first.number > number) {
            throw Errors.invalid("elapsed time needs an earlier event of the same queue");
        }
        awaitTimed();
        return queue.between(first.timedNumber(), timedNumber());
    }

    private void awaitTimed() {
        if (!queue.isTimed()) {
            throw new OffloadException(ErrorCode.UNSUPPORTED, "this queue keeps no times; use Device.newTimedQueue");
        }
        join();
    }

    @Override
    public String toString() {
        return "operation " + number + " of a queue on " + queue.device().id();
    }
}
