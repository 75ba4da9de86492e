package org.offload4j.itests.lifecycle;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/** How often each thing has happened in a chaos run, to show that the run did what it claims. */
final class ChaosTally {
    private final Map<String, Long> counts = new ConcurrentSkipListMap<>();

    void add(String what) {
        counts.merge(what, 1L, Long::sum);
    }

    long count(String what) {
        return counts.getOrDefault(what, 0L);
    }

    boolean hasAll(List<String> things) {
        return counts.keySet().containsAll(things);
    }

    @Override
    public String toString() {
        return counts.toString();
    }
}
