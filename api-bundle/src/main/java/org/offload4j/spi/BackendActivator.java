package org.offload4j.spi;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.offload4j.Device;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.internal.BundleClasses;
import org.offload4j.internal.Failures;
import org.offload4j.internal.Lease;
import org.offload4j.internal.LifecycleLog;
import org.offload4j.internal.LifecycleLog.Step;
import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;

/**
 * The base of a backend's activator. It initialises the plugin and registers it under the backend's own type, since
 * Felix can lose a registration that races with the removal of another of the same type.
 *
 * @param <P> the backend's plugin class
 */
@ConsumerType
public abstract class BackendActivator<P extends Plugin> implements BundleActivator {
    /** The manifest header that makes a bundle a backend. Its value is the backend's name. */
    public static final String NAME_HEADER = "Offload4j-Backend";

    private record Running(PluginLife life, Lease lease, ServiceRegistration<?> registration) {}

    private final Class<P> type;
    private @Nullable Running running;

    /** Makes an activator for plugins of a type. */
    protected BackendActivator(Class<P> type) {
        this.type = type;
    }

    /** Makes the plugin, which is not initialised yet. */
    protected abstract P createPlugin(BundleContext context);

    @Override
    public final void start(BundleContext context) {
        String name = context.getBundle().getHeaders("").get(NAME_HEADER);
        if (name == null || !name.matches("[a-z][a-z0-9_-]*")) {
            throw new OffloadException(
                    ErrorCode.INVALID_ARGUMENT, "a backend needs a lower-case name in its " + NAME_HEADER + " header");
        }
        Lease lease = null;
        try {
            P plugin = createPlugin(context);
            lease = plugin.life.start(name);
            ServiceRegistration<P> registration =
                    context.registerService(type, plugin, FrameworkUtil.asDictionary(Map.of(Device.BACKEND, name)));
            running = new Running(plugin.life, lease, registration);
            LifecycleLog.add(name, Step.PLUGIN_REGISTERED, "");
        } catch (RuntimeException | Error e) {
            if (lease != null) {
                lease.release(new Failures());
            }
            LifecycleLog.add(name, Step.START_FAILED, Failures.describe(e));
            // Whoever starts a container looks no further, and a bad setting must not go unseen.
            if (e instanceof OffloadException ours && ours.code() == ErrorCode.INVALID_ARGUMENT) {
                System.getLogger("org.offload4j")
                        .log(System.Logger.Level.WARNING, "backend " + name + " cannot start: " + e.getMessage());
            }
            throw e;
        }
    }

    /** Gives back the activator's lease, and throws for every step of the teardown that has failed. */
    @Override
    public final void stop(BundleContext context) {
        Running stopping = requireNonNull(running);
        running = null;
        PluginLife life = stopping.life();
        Failures failures = new Failures();
        try {
            stopping.registration().unregister();
        } catch (IllegalStateException ignored) {
            // Someone else has unregistered it, which had the same effect.
        }
        LifecycleLog.add(life.name(), Step.PLUGIN_UNREGISTERED, "");
        // Normally there are none. SCR skips the deactivation of a component whose activation outlasted its patience.
        for (MemoryManager manager : life.beginStop()) {
            failures.attempt("deactivate the memory manager", manager::deactivate);
        }
        stopping.lease().release(failures);
        if (life.isLeased()) {
            BundleClasses.loadAll(context.getBundle());
        }
        life.endStop().throwIfAny("backend " + life.name() + " stopped with failures");
    }
}
