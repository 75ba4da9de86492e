package org.offload4j.spi;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceInfo;
import org.offload4j.internal.Failures;
import org.offload4j.internal.Lease;

/** One lease on a plugin, which can be given back only once. */
final class PluginLease implements Lease {
    private final AtomicReference<@Nullable PluginLife> life;

    PluginLease(PluginLife life) {
        this.life = new AtomicReference<>(life);
    }

    @Override
    public String backend() {
        return held().name();
    }

    @Override
    public List<DeviceDriver> devices() {
        return held().devices();
    }

    @Override
    public Optional<String> unavailable() {
        return held().unavailable();
    }

    @Override
    public String notes() {
        return held().notes();
    }

    @Override
    public List<CodeFormat> codeFormats() {
        return held().codeFormats();
    }

    @Override
    public OptionalInt rank(DeviceInfo device) {
        return held().rank(device);
    }

    @Override
    public void initialise(DeviceDriver device) {
        held().initialise(device);
    }

    @Override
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
