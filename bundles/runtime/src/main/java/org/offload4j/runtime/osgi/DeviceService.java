package org.offload4j.runtime.osgi;

import java.util.Dictionary;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.offload4j.Device;
import org.offload4j.internal.Failures;
import org.offload4j.runtime.backend.DeviceSlot;
import org.offload4j.runtime.compile.KernelCompiler;
import org.offload4j.runtime.device.Owner;
import org.offload4j.runtime.handles.DeviceHandle;
import org.offload4j.runtime.handles.Reclaimed;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceRegistration;

/** One device's registration. No lock is held while the framework is called, since that runs users' code. */
final class DeviceService {
    private final BundleContext context;
    private final String backend;
    private final DeviceSlot slot;
    private final KernelCompiler compiler;
    private final AtomicReference<@Nullable ServiceRegistration<Device>> registration = new AtomicReference<>();
    private volatile boolean withdrawn;

    DeviceService(BundleContext context, String backend, DeviceSlot slot, KernelCompiler compiler) {
        this.compiler = compiler;
        this.context = context;
        this.backend = backend;
        this.slot = slot;
    }

    void register() {
        if (withdrawn) {
            return;
        }

        registration.set(context.registerService(
                Device.class,
                new OwnedService<>(owner -> new DeviceHandle(slot, compiler, new Owner(owner)), DeviceService::close),
                properties()));
        if (withdrawn) {
            unregister();
        }
    }

    /** Updates the service's ranking after the default device has changed. */
    void rankAgain() {
        ServiceRegistration<Device> current = registration.get();
        try {
            if (current != null
                    && !Integer.valueOf(slot.rank())
                            .equals(current.getReference().getProperty(Constants.SERVICE_RANKING))) {
                current.setProperties(properties());
            }
        } catch (IllegalStateException ignored) {
            // It was withdrawn meanwhile.
        }
    }

    private Dictionary<String, ?> properties() {
        return FrameworkUtil.asDictionary(
                Map.of(Device.ID, slot.id(), Device.BACKEND, backend, Constants.SERVICE_RANKING, slot.rank()));
    }

    void withdraw() {
        withdrawn = true;
        unregister();
    }

    /** Registers the service again if Felix has dropped it from its index, and returns whether it had. */
    boolean registerAgainIfLost() {
        ServiceRegistration<Device> current = registration.get();
        try {
            if (current == null || isFound(current) || !registration.compareAndSet(current, null)) {
                return false;
            }
            current.unregister();
            register();
            return true;
        } catch (IllegalStateException withdrawnMeanwhile) {
            return false;
        }
    }

    private boolean isFound(ServiceRegistration<Device> current) {
        try {
            String filter = "(service.id=" + current.getReference().getProperty(Constants.SERVICE_ID) + ")";
            return context.getAllServiceReferences(Device.class.getName(), filter) != null;
        } catch (InvalidSyntaxException e) {
            throw new AssertionError(e);
        }
    }

    private void unregister() {
        ServiceRegistration<Device> current = registration.getAndSet(null);
        try {
            if (current != null) {
                current.unregister();
            }
        } catch (IllegalStateException ignored) {
            // The runtime's bundle has stopped, and the framework has done it.
        }
    }

    private static void close(Device device, Reclaimed reclaimed) {
        Failures failures = new Failures();
        ((DeviceHandle) device).close(failures, reclaimed);
        failures.throwIfAny("releasing " + device.id());
    }
}
