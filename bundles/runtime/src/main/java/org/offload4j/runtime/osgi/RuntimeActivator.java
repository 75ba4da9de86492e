package org.offload4j.runtime.osgi;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.offload4j.Backends;
import org.offload4j.Offload;
import org.offload4j.runtime.compile.KernelCompiler;
import org.offload4j.runtime.config.Settings;
import org.offload4j.runtime.core.OffloadRuntime;
import org.offload4j.runtime.core.Scope;
import org.offload4j.spi.BundleClasses;
import org.offload4j.spi.DeviceRegistry;
import org.offload4j.spi.Setting;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;

/** Starts a runtime, and registers it for backends and for users. */
public final class RuntimeActivator implements BundleActivator {

    private @Nullable Runnable shutdown;

    @Override
    public void start(BundleContext context) {
        OffloadRuntime runtime = new OffloadRuntime(
                new KernelCompiler(System.getenv()),
                Settings.from(option -> Setting.find(option.key(), option.variable())));
        DeviceServices devices = new DeviceServices(context, runtime);
        Backends backends = new BundleBackends(context, runtime, devices);
        // Backends first, so that a user of the Offload service finds their devices when it activates.
        ServiceRegistration<?> forBackends = context.registerService(DeviceRegistry.class, devices, null);
        ServiceRegistration<?> forUsers = context.registerService(
                Offload.class,
                new OwnedService<Offload>(
                        owner -> runtime.newScope(owner, backends),
                        (scope, reclaimed) -> ((Scope) scope).close(reclaimed)),
                null);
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
