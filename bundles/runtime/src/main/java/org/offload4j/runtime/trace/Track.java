package org.offload4j.runtime.trace;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import org.offload4j.runtime.concurrent.Daemons;
import org.offload4j.runtime.concurrent.LockRank;

/** Follows one queue's operations to their ends, by polling while there are any. That needs nothing of a backend. */
public final class Track {
    private static final long POLL_NANOS = 50_000;

    private record Pending(String name, long start, long number) {}

    private final Tracer tracer;
    private final String queue;
    private final LongSupplier lastNumber;
    private final LongPredicate hasEnded;
    private final Deque<Pending> pending = new ConcurrentLinkedDeque<>();
    private long lastEnd = System.nanoTime();
    private boolean polling;

    Track(Tracer tracer, String queue, LongSupplier lastNumber, LongPredicate hasEnded) {
        this.tracer = tracer;
        this.queue = queue;
        this.lastNumber = lastNumber;
        this.hasEnded = hasEnded;
    }

    /** Notes the operation that has just been submitted. */
    synchronized void add(String name, long start) {
        pending.add(new Pending(name, start, lastNumber.getAsLong()));
        catchUp();
        if (!pending.isEmpty() && !polling) {
            tracer.busyTracks.add(this);
            Daemons.startPlatform("offload4j-trace", this::poll);
            polling = true;
        }
    }

    /** Reports what has ended. */
    public synchronized void catchUp() {
        assert LockRank.TRACK.allows(this);
        while (!pending.isEmpty() && hasEnded.test(pending.element().number())) {
            Pending ended = pending.remove();
            long start = Math.max(ended.start(), lastEnd);
            lastEnd = System.nanoTime();
            tracer.report(new TraceEvent.Work(queue, ended.name(), start, lastEnd));
        }
    }

    private void poll() {
        try {
            do {
                LockSupport.parkNanos(POLL_NANOS);
            } while (isBusy());
        } catch (OutOfMemoryError e) {
            synchronized (this) {
                polling = false; // The next operation starts another thread.
            }
        }
    }

    /** The thread lingers, since starting one for each short kernel would distort the trace. */
    private synchronized boolean isBusy() {
        catchUp();
        polling = tracer.wantsWork() && (!pending.isEmpty() || System.nanoTime() - lastEnd < 100 * POLL_NANOS);
        if (!polling) {
            pending.clear();
            tracer.busyTracks.remove(this);
        }
        return polling;
    }

    @Override
    public String toString() {
        return queue;
    }
}
