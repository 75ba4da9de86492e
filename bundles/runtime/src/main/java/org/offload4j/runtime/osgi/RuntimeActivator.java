package org.offload4j.runtime.osgi;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.offload4j.Backends;
import org.offload4j.Offload;
import org.offload4j.runtime.compile.KernelCompiler;
import org.offload4j.runtime.config.Settings;
import org.offload4j.runtime.core.OffloadRuntime;
import org.offload4j.spi.BundleClasses;
import org.offload4j.spi.DeviceRegistry;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;

/** Starts a runtime, and registers it for backends and for users. */
public final class RuntimeActivator implements BundleActivator {
    /** Under the five seconds after which SCR stops waiting for a deactivation. */
    private static final Duration DRAIN_TIME = Duration.ofSeconds(3);

    private @Nullable Runnable shutdown;

    @Override
    public void start(BundleContext context) {
        OffloadRuntime runtime =
                new OffloadRuntime(new KernelCompiler(System.getenv()), Settings.from(System.getenv()), DRAIN_TIME);
        Backends backends = new BundleBackends(context, runtime);
        DeviceServices devices = new DeviceServices(context, runtime);
        // Backends first, so that a user of the Offload service finds their devices when it activates.
        ServiceRegistration<?> forBackends = context.registerService(DeviceRegistry.class, devices, null);
        ServiceRegistration<?> forUsers = context.registerService(
                Offload.class, new OwnedService<>(owner -> runtime.newScope(owner, backends), Offload::close), null);
        shutdown = () -> {
            forUsers.unregister();
            forBackends.unregister();
            runtime.shutDown();
            devices.detachAll();
        };
    }

    @Override
    public void stop(BundleContext context) {
        // Stale handles and quarantined backends run this bundle's code after a refresh.
        BundleClasses.loadAll(context.getBundle());
        requireNonNull(shutdown).run();
        shutdown = null;
    }
}
