package org.offload4j.internal;

import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import org.osgi.framework.Bundle;

/**
 * Why a backend's latest start failed, whoever asked for that start. The SPI's base classes record it, and the runtime
 * reports it as the backend's state.
 *
 * <p>It is static because a backend can fail while no runtime is running. It holds bundles weakly and reasons as text,
 * so it keeps no class loader alive.
 */
public final class StartFailures {
    private static final Map<Bundle, String> REASONS = new WeakHashMap<>();

    private StartFailures() {}

    /** Records that a backend's activator or memory manager has failed to start. */
    public static synchronized void record(Bundle backend, String reason) {
        REASONS.put(backend, reason);
    }

    /** Forgets a backend's failure, because the backend is starting again or has stopped. */
    public static synchronized void clear(Bundle backend) {
        REASONS.remove(backend);
    }

    /** The reason, if the backend's latest start failed. */
    public static synchronized Optional<String> of(Bundle backend) {
        return Optional.ofNullable(REASONS.get(backend));
    }
}
