package org.offload4j.runtime.osgi;

import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.offload4j.internal.LifecycleLog;
import org.offload4j.runtime.concurrent.Backoff;

/** Follows a backend's memory manager, which SCR starts and stops. */
final class Activation {
    /** SCR normally acts within the bundle's start or stop, but leaves it to another thread that is already at work. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private Activation() {}

    /** Waits briefly for a condition, unless the backend has failed to start. */
    static void await(String name, BooleanSupplier condition) {
        Backoff wait = new Backoff();
        while (!condition.getAsBoolean() && failure(name).isEmpty() && wait.waitedNanos() < PATIENCE.toNanos()) {
            wait.pause();
        }
    }

    /** The reason, if the last thing that happened to a backend was a failed start, whoever asked for it. */
    static Optional<String> failure(String name) {
        return LifecycleLog.since(0).reversed().stream()
                .filter(entry -> entry.backend().equals(name) && entry.step() != LifecycleLog.Step.PLUGIN_REGISTERED)
                .findFirst()
                .filter(entry -> entry.step() == LifecycleLog.Step.START_FAILED)
                .map(LifecycleLog.Entry::detail);
    }
}
