package org.offload4j.testbackend.control;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Memory, a program or a queue: something that queued work can use, and that has to be given back once. */
final class Held {
    final String description;
    /** The runtime has tried to give it back, so it is no leak of the runtime's if an interceptor was in the way. */
    boolean offered;

    boolean released;

    private final Map<QueuePart, Long> lastUses = new HashMap<>();

    Held(String description) {
        this.description = description;
    }

    void usedBy(QueuePart queue, long operation) {
        lastUses.put(queue, operation);
    }

    /** Under the plugin's monitor. */
    void release(Part by, String call) {
        boolean unused = lastUses.entrySet().stream()
                .allMatch(use -> use.getKey().hasShownFinished(use.getValue())
                        && !use.getKey().usesNow(this));
        by.require(unused, call, "queued work still uses " + description);
        released = true;
    }

    /** An interceptor may have reported the work's end early, and that must not crash the JVM. It is released. */
    void awaitRealWork() {
        List.copyOf(lastUses.entrySet()).forEach(use -> use.getKey().awaitReal(use.getValue()));
    }
}
