package org.offload4j.runtime.trace;

import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.offload4j.internal.LifecycleLog;

/** Something that has happened. Times are by {@link System#nanoTime}. */
sealed interface TraceEvent {
    /**
     * A call of the API, reported on its thread. It holds the caller's objects, so a listener must not keep it.
     *
     * @param outcome what it returned or threw
     */
    record Call(
            Object target,
            String method,
            List<@Nullable Object> arguments,
            Effect effect,
            @Nullable Object outcome,
            long start,
            long end)
            implements TraceEvent {
        private static final int LONGEST_VALUE = 160;

        boolean failed() {
            return outcome instanceof RuntimeException;
        }

        /** Such as {@code host:0: allocate(float[], 3, DEVICE) = float[3] on host:0}. */
        String text() {
            String ending = outcome == null ? "" : (failed() ? " threw " : " = ") + describe(outcome);
            return target + ": " + method + "(" + describe(arguments.stream()) + ")" + ending;
        }

        private static String describe(Stream<@Nullable Object> values) {
            return values.map(Call::describe).filter(text -> !text.isEmpty()).collect(Collectors.joining(", "));
        }

        private static String describe(@Nullable Object value) {
            String text = switch (value) {
                case null -> "null";
                case Object[] values -> describe(Arrays.stream(values));
                case Class<?> type -> type.getSimpleName();
                case MemorySegment segment -> "segment of " + segment.byteSize() + " bytes";
                case RuntimeException e -> e.getClass().getSimpleName() + ": " + e.getMessage();
                default ->
                    value.getClass().isArray()
                            ? value.getClass().getComponentType() + "[" + Array.getLength(value) + "]"
                            : value.toString();
            };
            return (text.length() > LONGEST_VALUE ? text.substring(0, LONGEST_VALUE) + "..." : text).replace('\n', ' ');
        }
    }

    /** The time that an operation spent at the head of its queue. */
    record Work(String queue, String name, long start, long end) implements TraceEvent {}

    record Lifecycle(LifecycleLog.Entry entry) implements TraceEvent {
        String step() {
            return entry.step().name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }
}
