package org.offload4j.spi;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The right to call a plugin's devices, which keeps the plugin initialised. The runtime holds it; backends do not. */
public final class Lease {
    private final AtomicReference<@Nullable PluginLife> life;

    Lease(PluginLife life) {
        this.life = new AtomicReference<>(life);
    }

    /** The backend's name. */
    public String backend() {
        return held().name();
    }

    /** The plugin's devices, by ordinal. */
    public List<DeviceDriver> devices() {
        return held().devices();
    }

    /** Why the plugin has no devices, if it said. */
    public Optional<String> unavailable() {
        return held().unavailable();
    }

    /** The plugin's {@linkplain Plugin#notes notes}. */
    public String notes() {
        return held().notes();
    }

    /** Initialises one of the devices, unless that has been done. Blocks while the driver does so. */
    public void initialise(DeviceDriver device) {
        held().initialise(device);
    }

    /**
     * Gives the lease back, and forgets the plugin. If it was the last, this blocks to deinitialise the plugin. Further
     * calls do nothing.
     *
     * @param teardown what failed while the holder cleaned up, to be reported when the backend stops
     */
    public void release(Failures teardown) {
        PluginLife released = life.getAndSet(null);
        if (released != null) {
            released.release(teardown);
        }
    }

    private PluginLife held() {
        PluginLife held = life.get();
        if (held == null) {
            throw new IllegalStateException("the lease has been given back");
        }
        return held;
    }
}
