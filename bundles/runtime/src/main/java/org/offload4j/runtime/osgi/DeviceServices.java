package org.offload4j.runtime.osgi;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.offload4j.Device;
import org.offload4j.internal.Failures;
import org.offload4j.internal.Lease;
import org.offload4j.internal.LifecycleLog;
import org.offload4j.internal.Registry;
import org.offload4j.runtime.backend.AttachedBackend;
import org.offload4j.runtime.backend.DeviceSlot;
import org.offload4j.runtime.backend.OffloadRuntime;
import org.osgi.framework.BundleContext;

/** Attaches backends to the runtime, and keeps one {@link Device} service for each of their devices. */
final class DeviceServices implements Registry {
    private static final int MOST_REPAIRS = 4;

    private final BundleContext context;
    private final OffloadRuntime runtime;
    private final Map<AttachedBackend, Published> attachments = new ConcurrentHashMap<>();

    DeviceServices(BundleContext context, OffloadRuntime runtime) {
        this.context = context;
        this.runtime = runtime;
    }

    @Override
    public synchronized Attachment attach(Lease lease) {
        // These are made first, so that a full Java heap cannot leave the backend attached to nobody.
        Function<AttachedBackend, Published> publisher = Published::new;
        Runnable nothingToWithdraw = () -> {};
        AttachedBackend backend = runtime.attach(lease);
        try {
            return attachments.computeIfAbsent(backend, publisher);
        } catch (Throwable e) {
            // The caller gives the lease back, so the runtime must not keep the backend.
            backend.detach(nothingToWithdraw);
            throw e;
        }
    }

    /** Brings the services in line with a backend's devices, which a reload may have changed. */
    void refresh(AttachedBackend backend) {
        Optional.ofNullable(attachments.get(backend)).ifPresent(Published::publish);
        rankAgain();
    }

    void rankAgain() {
        attachments.values().forEach(attachment -> attachment.services.values().forEach(DeviceService::rankAgain));
    }

    /** Detaches a backend whose reload could not put its data back. */
    void remove(AttachedBackend backend) {
        Optional.ofNullable(attachments.get(backend)).ifPresent(Published::remove);
    }

    /** Detaches the backends that SCR has left, as when it gave up on a slow one. The runtime refuses new ones by now. */
    void detachAll() {
        List<Published> left;
        synchronized (this) {
            left = List.copyOf(attachments.values());
        }
        Failures failures = new Failures();
        left.forEach(attachment -> failures.attempt("detach " + attachment.backend.name(), attachment::remove));
        failures.throwIfAny("detaching the backends");
    }

    /**
     * Felix can drop a service from its index if it is registered while the last other one of its type is unregistered.
     * A lock would prevent that, but would be held while users' components run. So whichever of the two finishes last
     * looks for lost services, and registers them again.
     */
    private void repairLostServices() {
        boolean repaired = true;
        for (int round = 0; repaired && round < MOST_REPAIRS; round++) {
            repaired = false;
            for (Published attachment : attachments.values()) {
                for (DeviceService service : attachment.services.values()) {
                    repaired |= service.registerAgainIfLost();
                }
            }
        }
    }

    private final class Published implements Attachment {
        private final AttachedBackend backend;
        private final Map<DeviceSlot, DeviceService> services = new ConcurrentHashMap<>();

        /** It is made early, so that a removal allocates nothing before the teardown has begun. */
        private final Runnable withdrawAll = this::publish;

        private boolean removed;

        Published(AttachedBackend backend) {
            this.backend = backend;
        }

        @Override
        public void publish() {
            List<DeviceService> gone = new ArrayList<>();
            Map<String, DeviceService> added = new LinkedHashMap<>();
            synchronized (this) {
                List<DeviceSlot> slots = removed ? List.of() : backend.slots();
                for (DeviceSlot slot : List.copyOf(services.keySet())) {
                    if (!slots.contains(slot)) {
                        gone.add(services.remove(slot));
                    }
                }
                for (DeviceSlot slot : slots) {
                    DeviceService service = new DeviceService(context, backend.name(), slot, runtime.compiler());
                    if (services.putIfAbsent(slot, service) == null) {
                        added.put(slot.id(), service);
                    }
                }
            }
            Failures failures = new Failures();
            gone.forEach(service -> failures.attempt("withdraw a device", service::withdraw));
            if (!added.isEmpty()) {
                // Logged first, because users activate and go to work within the registration.
                LifecycleLog.add(backend.name(), LifecycleLog.Step.DEVICES_PUBLISHED, String.join(" ", added.keySet()));
                added.forEach((id, service) -> failures.attempt("register " + id, service::register));
            }
            repairLostServices();
            failures.throwIfAny("the services of backend " + backend.name());
        }

        @Override
        public void detach() {
            if (!backend.handOver()) {
                remove();
            }
        }

        void remove() {
            synchronized (this) {
                removed = true;
            }
            attachments.remove(backend);
            backend.detach(withdrawAll);
        }
    }
}
