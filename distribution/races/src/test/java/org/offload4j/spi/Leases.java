package org.offload4j.spi;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.offload4j.internal.Lease;

/** Starts a plugin without a framework. */
public final class Leases extends Plugin {
    final AtomicInteger deinits = new AtomicInteger();

    private final List<DeviceDriver> devices;

    Leases(List<DeviceDriver> devices) {
        this.devices = devices;
    }

    public static Lease on(DeviceDriver device) {
        return ((Plugin) new Leases(List.of(device))).life.start("fake");
    }

    @Override
    protected List<DeviceDriver> init() {
        return devices;
    }

    @Override
    protected void deinit() {
        deinits.incrementAndGet();
    }
}
