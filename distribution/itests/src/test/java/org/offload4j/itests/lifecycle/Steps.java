package org.offload4j.itests.lifecycle;

import java.util.List;
import java.util.stream.Stream;
import org.offload4j.internal.LifecycleLog;
import org.offload4j.internal.LifecycleLog.Step;

/** The lifecycle log from the moment that this was made. */
final class Steps {
    /** What the memory manager's deactivation does. */
    static final List<Step> DETACH = List.of(
            Step.MEMORY_MANAGER_DEACTIVATING,
            Step.DEVICES_WITHDRAWN,
            Step.GATE_CLOSED,
            Step.DRAINED,
            Step.HANDLES_REVOKED,
            Step.MEMORY_FREED,
            Step.LEASE_RETURNED);

    /** What the activator then does, if both devices have been used. */
    static final List<Step> DEINIT = List.of(
            Step.PLUGIN_UNREGISTERED, Step.DEVICE_DEINITIALISED, Step.DEVICE_DEINITIALISED, Step.PLUGIN_DEINITIALISED);

    static final List<Step> STOP =
            Stream.concat(DETACH.stream(), DEINIT.stream()).toList();

    private final long start = LifecycleLog.position();

    List<Step> of(String backend) {
        return LifecycleLog.since(start).stream()
                .filter(entry -> entry.backend().equals(backend))
                .map(LifecycleLog.Entry::step)
                .toList();
    }
}
