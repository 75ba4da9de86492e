package org.offload4j.runtime.trace;

import java.util.List;
import jdk.jfr.AnnotationElement;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.EventFactory;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import jdk.jfr.ValueDescriptor;
import org.offload4j.Grid;
import org.offload4j.MemoryKind;

/**
 * The types that Flight Recorder sees. Their names and fields are kept, like the API. They come from factories, because
 * an event class in a bundle would need the JDK's internal packages, which a framework does not show it.
 */
final class FlightEvents {
    private final EventFactory launch = type(
            "Launch",
            "Kernel Launch",
            text("device"),
            time(),
            text("queue"),
            text("kernel"),
            new ValueDescriptor(long.class, "items"));
    private final EventFactory copy =
            type("Copy", "Copy or Fill", text("device"), time(), text("queue"), text("operation"), size());
    private final EventFactory allocation =
            type("Allocation", "Buffer Allocation", text("device"), time(), text("owner"), text("kind"), size());
    private final EventFactory free =
            type("Free", "Buffer Close", text("device"), time(), text("owner"), text("kind"), size());
    private final EventFactory lifecycle =
            type("Lifecycle", "Backend Lifecycle", text("backend"), text("step"), text("detail"));
    private final List<EventFactory> all = List.of(launch, copy, allocation, free, lifecycle);

    boolean isAnyEnabled() {
        return all.stream().anyMatch(type -> type.newEvent().isEnabled());
    }

    void unregister() {
        all.forEach(EventFactory::unregister);
    }

    void commit(TraceEvent.Lifecycle step) {
        commit(lifecycle, step.entry().backend(), step.step(), step.entry().detail());
    }

    void commit(TraceEvent.Call call) {
        long time = call.end() - call.start();
        switch (call.effect()) {
            case Effect.Launched(String device, String kernel, Grid grid) ->
                commit(launch, device, time, call.target().toString(), kernel, grid.size());
            case Effect.Copied(String device, long bytes) ->
                commit(copy, device, time, call.target().toString(), call.method(), bytes);
            case Effect.Allocated(String device, String owner, MemoryKind kind, long bytes) ->
                commit(allocation, device, time, owner, kind.name(), bytes);
            case Effect.Freed(String device, String owner, MemoryKind kind, long bytes) ->
                commit(free, device, time, owner, kind.name(), bytes);
            case Effect.None _ -> {}
        }
    }

    private static void commit(EventFactory type, Object... values) {
        jdk.jfr.Event event = type.newEvent();
        for (int i = 0; i < values.length; i++) {
            event.set(i, values[i]);
        }
        event.commit();
    }

    private static EventFactory type(String name, String label, ValueDescriptor... fields) {
        return EventFactory.create(
                List.of(
                        new AnnotationElement(Name.class, "org.offload4j." + name),
                        new AnnotationElement(Label.class, label),
                        new AnnotationElement(Category.class, new String[] {"Offload4j"}),
                        new AnnotationElement(StackTrace.class, false)),
                List.of(fields));
    }

    private static ValueDescriptor text(String name) {
        return new ValueDescriptor(String.class, name);
    }

    private static ValueDescriptor time() {
        return new ValueDescriptor(
                long.class, "callTime", List.of(new AnnotationElement(Timespan.class, Timespan.NANOSECONDS)));
    }

    private static ValueDescriptor size() {
        return new ValueDescriptor(
                long.class, "bytes", List.of(new AnnotationElement(DataAmount.class, DataAmount.BYTES)));
    }
}
