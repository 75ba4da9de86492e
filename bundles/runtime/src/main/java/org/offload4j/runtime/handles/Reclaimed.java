package org.offload4j.runtime.handles;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.offload4j.runtime.buffer.Allocation;
import org.offload4j.runtime.config.Option;
import org.offload4j.runtime.device.Errors;

/** What an owner left open. */
public final class Reclaimed {
    private static final int SHOWN_ORIGINS = 10;

    private final Map<String, Long> origins = new HashMap<>();
    private final Set<String> devices = new TreeSet<>();
    private long buffers;
    private long bytes;
    private long queues;
    private long programs;

    void add(String device, List<Allocation> allocations, int wrapped, int openQueues, int openPrograms) {
        if (allocations.size() + wrapped + openQueues + openPrograms > 0) {
            devices.add(device);
        }
        buffers += allocations.size() + wrapped;
        queues += openQueues;
        programs += openPrograms;
        for (Allocation allocation : allocations) {
            bytes += allocation.bytes();
            allocation.origin().ifPresent(origin -> origins.merge(origin, allocation.bytes(), Long::sum));
        }
    }

    /** Logs one message, unless there was nothing. */
    public void log(String owner) {
        if (devices.isEmpty()) {
            return;
        }
        String traces = origins.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(SHOWN_ORIGINS)
                .map(origin -> "\n" + origin.getValue() + " bytes were allocated" + origin.getKey())
                .collect(Collectors.joining());
        String hint =
                buffers > 0 && traces.isEmpty() ? "; " + Option.ALLOCATION_TRACES.variable() + "=true shows where" : "";
        Errors.LOG.log(
                System.Logger.Level.WARNING,
                "reclaimed from %s on %s: %s of %d bytes, %s, %s%s%s"
                        .formatted(
                                owner,
                                String.join(", ", devices),
                                count(buffers, "buffer"),
                                bytes,
                                count(queues, "queue"),
                                count(programs, "program"),
                                hint,
                                traces));
    }

    private static String count(long number, String thing) {
        return number + " " + thing + (number == 1 ? "" : "s");
    }
}
