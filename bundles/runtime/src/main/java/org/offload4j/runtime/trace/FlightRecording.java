package org.offload4j.runtime.trace;

import static java.util.Objects.requireNonNull;

import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;
import org.jspecify.annotations.Nullable;

/** Listens to the tracer while Flight Recorder runs. It does not start Flight Recorder, which would take long. */
public final class FlightRecording implements FlightRecorderListener, Tracer.Listener {
    private final Tracer tracer;
    private volatile @Nullable FlightEvents events;
    private boolean ended;

    private FlightRecording(Tracer tracer) {
        this.tracer = tracer;
    }

    /** Returns what ends it. This class cannot be loaded in a JVM without the module {@code jdk.jfr}. */
    public static Runnable follow(Tracer tracer) {
        FlightRecording recording = new FlightRecording(tracer);
        FlightRecorder.addListener(recording);
        if (FlightRecorder.isInitialized()) {
            recording.update();
        }
        return recording::end;
    }

    @Override
    public void recordingStateChanged(Recording changed) {
        update();
    }

    private synchronized void update() {
        boolean running = !ended
                && FlightRecorder.getFlightRecorder().getRecordings().stream()
                        .anyMatch(recording -> recording.getState() == RecordingState.RUNNING);
        if (running && events == null) {
            events = new FlightEvents();
        }
        tracer.listen(this, running && requireNonNull(events).isAnyEnabled());
    }

    private synchronized void end() {
        ended = true;
        FlightRecorder.removeListener(this);
        tracer.listen(this, false);
        if (events != null) {
            events.unregister();
        }
    }

    @Override
    public void accept(TraceEvent event) {
        switch (event) {
            case TraceEvent.Call call -> requireNonNull(events).commit(call);
            case TraceEvent.Lifecycle step -> requireNonNull(events).commit(step);
            case TraceEvent.Work _ -> {}
        }
    }
}
