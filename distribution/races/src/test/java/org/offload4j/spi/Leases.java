package org.offload4j.spi;

import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.offload4j.internal.Lease;
import org.osgi.framework.Bundle;

/** Starts a plugin without a framework. */
public final class Leases extends Plugin {
    /** It serves only as a key. */
    private static final Bundle BUNDLE = (Bundle) Proxy.newProxyInstance(
            Bundle.class.getClassLoader(), new Class<?>[] {Bundle.class}, (proxy, method, arguments) -> 0);

    final AtomicInteger deinits = new AtomicInteger();

    private final List<DeviceDriver> devices;

    Leases(List<DeviceDriver> devices) {
        this.devices = devices;
    }

    public static Lease on(DeviceDriver device) {
        return new Leases(List.of(device)).start();
    }

    Lease start() {
        return ((Plugin) this).life.start("fake", BUNDLE);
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
