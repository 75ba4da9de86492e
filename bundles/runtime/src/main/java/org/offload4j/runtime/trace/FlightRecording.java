package org.offload4j.runtime.trace;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;
import org.jspecify.annotations.Nullable;

/**
 * Listens to the tracer while Flight Recorder runs. It does not start Flight Recorder, which would take long.
 *
 * <p>Flight Recorder may call with its own lock held, so nothing here calls it with one of ours held.
 */
public final class FlightRecording implements FlightRecorderListener, Tracer.Listener {
    private final Tracer tracer;
    private final Set<Long> running = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable FlightEvents> events = new AtomicReference<>();

    private FlightRecording(Tracer tracer) {
        this.tracer = tracer;
    }

    /** Returns what ends it. This class cannot be loaded in a JVM without the module {@code jdk.jfr}. */
    public static Runnable follow(Tracer tracer) {
        FlightRecording recording = new FlightRecording(tracer);
        FlightRecorder.addListener(recording);
        if (FlightRecorder.isInitialized()) {
            FlightRecorder.getFlightRecorder().getRecordings().forEach(recording::recordingStateChanged);
        }
        return recording::end;
    }

    @Override
    public void recordingStateChanged(Recording changed) {
        if (changed.getState() == RecordingState.RUNNING) {
            running.add(changed.getId());
        }
        // Asked again, since it may have stopped meanwhile.
        if (changed.getState() != RecordingState.RUNNING) {
            running.remove(changed.getId());
        }
        apply(running.isEmpty() || types().isAnyEnabled());
    }

    private synchronized void apply(boolean enabled) {
        tracer.listen(this, enabled && !running.isEmpty());
    }

    private FlightEvents types() {
        if (events.get() == null) {
            FlightEvents made = new FlightEvents();
            if (!events.compareAndSet(null, made)) {
                made.unregister();
            }
        }
        return requireNonNull(events.get());
    }

    private void end() {
        FlightRecorder.removeListener(this);
        tracer.listen(this, false);
        Optional.ofNullable(events.get()).ifPresent(FlightEvents::unregister);
    }

    @Override
    public void accept(TraceEvent event) {
        switch (event) {
            case TraceEvent.Call call -> types().commit(call);
            case TraceEvent.Lifecycle step -> types().commit(step);
            case TraceEvent.Work _ -> {}
        }
    }
}
