package org.offload4j.runtime.trace;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.offload4j.Trace;
import org.offload4j.internal.LifecycleLog;
import org.offload4j.runtime.concurrent.Daemons;

/**
 * Hands events to the listeners: the log, recordings and Flight Recorder. With none, a call on a hot path pays for
 * {@link #isOn} alone. Events are reported outside the gate and the runtime's locks.
 */
public final class Tracer {
    final Set<Track> busyTracks = ConcurrentHashMap.newKeySet();

    private final Set<Listener> listeners = new CopyOnWriteArraySet<>();
    private final Listener log = new CallLog();
    private final AtomicLong queues = new AtomicLong();
    private volatile boolean on;
    private volatile boolean wantsWork;
    private volatile long lifecyclePosition;
    private @Nullable Thread lifecycleReader;
    private boolean closed;

    interface Listener {
        void accept(TraceEvent event);
    }

    public boolean isOn() {
        return on;
    }

    /** Prepares to make a call. */
    public Probe call(Object target, String method, @Nullable Object... arguments) {
        return new Probe(this, target, method, arguments);
    }

    /** Names a new queue. The two questions must neither block nor throw. */
    public Track newTrack(String device, LongSupplier lastNumber, LongPredicate hasEnded) {
        return new Track(this, "queue " + queues.incrementAndGet() + " on " + device, lastNumber, hasEnded);
    }

    public void logCalls(boolean wanted) {
        listen(log, wanted);
    }

    public Trace record() {
        ChromeTrace trace = new ChromeTrace(this);
        listen(trace, true);
        return trace;
    }

    /** For the runtime's shutdown. */
    public synchronized void close() {
        closed = true;
        listeners.forEach(listener -> listen(listener, false));
    }

    synchronized void listen(Listener listener, boolean wanted) {
        if (on) {
            readLifecycle();
        }
        if (wanted && !closed) {
            if (lifecycleReader == null) {
                // First, so that no listener is left behind if the thread cannot start.
                lifecyclePosition = LifecycleLog.position();
                lifecycleReader = Daemons.startPlatform("offload4j-trace-lifecycle", this::followLifecycle);
            }
            listeners.add(listener);
        } else {
            listeners.remove(listener);
        }
        if (lifecycleReader != null && listeners.isEmpty()) {
            lifecycleReader.interrupt();
            lifecycleReader = null;
        }
        on = !listeners.isEmpty();
        wantsWork = listeners.stream().anyMatch(ChromeTrace.class::isInstance);
    }

    /** Only a recording is worth the polling. */
    boolean wantsWork() {
        return wantsWork;
    }

    void report(TraceEvent event) {
        if (lifecyclePosition != LifecycleLog.position()) {
            readLifecycle();
        }
        deliver(event);
    }

    /** A call that has succeeded must not throw, or what it made would have no one to close it. */
    private void deliver(TraceEvent event) {
        for (Listener listener : listeners) {
            try {
                listener.accept(event);
            } catch (RuntimeException e) {
                listen(listener, false);
                System.err.println("offload4j: a trace has failed, and is turned off: " + e);
            }
        }
    }

    /** Reports all that has happened so far. */
    void catchUp() {
        busyTracks.forEach(Track::catchUp);
        readLifecycle();
    }

    private void followLifecycle() {
        try {
            while (!Thread.interrupted()) {
                LifecycleLog.awaitAfter(lifecyclePosition);
                readLifecycle();
            }
        } catch (InterruptedException ignored) {
            // The last listener has gone.
        }
    }

    private synchronized void readLifecycle() {
        // One at a time, since a listener that fails brings this thread here again.
        while (lifecyclePosition < LifecycleLog.position()) {
            LifecycleLog.Entry entry = LifecycleLog.since(lifecyclePosition).getFirst();
            lifecyclePosition = entry.number();
            deliver(new TraceEvent.Lifecycle(entry));
        }
    }
}
