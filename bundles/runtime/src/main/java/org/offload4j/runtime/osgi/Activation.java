package org.offload4j.runtime.osgi;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.offload4j.internal.StartFailures;
import org.offload4j.runtime.concurrent.Backoff;
import org.osgi.framework.Bundle;

/** Waits for a backend's memory manager, which SCR starts and stops. */
final class Activation {
    /** SCR normally acts within the bundle's start or stop, but leaves it to another thread that is already at work. */
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    private Activation() {}

    /** Waits briefly for a condition, unless the backend has failed to start. */
    static void await(Bundle backend, BooleanSupplier condition) {
        Backoff wait = new Backoff();
        while (!condition.getAsBoolean()
                && StartFailures.of(backend).isEmpty()
                && wait.waitedNanos() < TIMEOUT.toNanos()) {
            wait.pause();
        }
    }
}
