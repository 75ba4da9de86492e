package org.offload4j.runtime.osgi;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.offload4j.Device;
import org.offload4j.runtime.core.AttachedBackend;
import org.offload4j.runtime.core.DeviceSlot;
import org.offload4j.runtime.core.OffloadRuntime;
import org.offload4j.spi.DeviceRegistry;
import org.offload4j.spi.Lease;
import org.offload4j.spi.LifecycleLog;
import org.osgi.framework.BundleContext;

/** Attaches backends to the runtime, and keeps one {@link Device} service for each of their devices. */
final class DeviceServices implements DeviceRegistry {
    private static final int MOST_REPAIRS = 4;

    private final BundleContext context;
    private final OffloadRuntime runtime;
    private final Set<Published> attachments = ConcurrentHashMap.newKeySet();

    DeviceServices(BundleContext context, OffloadRuntime runtime) {
        this.context = context;
        this.runtime = runtime;
    }

    @Override
    public synchronized Attachment attach(Lease lease) {
        Published attachment = new Published(runtime.attach(lease));
        attachments.add(attachment);
        return attachment;
    }

    /** Detaches what SCR has not, as when it gave up on a slow component. The runtime takes no new ones by now. */
    void detachAll() {
        List<Published> left;
        synchronized (this) {
            left = List.copyOf(attachments);
        }
        left.forEach(Published::detach);
    }

    /**
     * Felix can drop a service from its index if it is registered while the last other one of its type is unregistered.
     * A lock would prevent that, but would be held while users' components run. So whichever of the two finishes last
     * looks for the damage, and mends it.
     */
    private void repairLostServices() {
        boolean repaired = true;
        for (int round = 0; repaired && round < MOST_REPAIRS; round++) {
            repaired = false;
            for (Published attachment : attachments) {
                for (DeviceService service : attachment.services) {
                    repaired |= service.registerAgainIfLost();
                }
            }
        }
    }

    private final class Published implements Attachment {
        private final AttachedBackend backend;
        private final List<DeviceService> services;

        Published(AttachedBackend backend) {
            this.backend = backend;
            services = backend.slots().stream()
                    .map(slot -> new DeviceService(context, backend.name(), slot))
                    .toList();
        }

        @Override
        public void publish() {
            // Logged first, because users activate and go to work within the registration.
            String ids = backend.slots().stream().map(DeviceSlot::id).collect(Collectors.joining(" "));
            LifecycleLog.add(backend.name(), LifecycleLog.Step.DEVICES_PUBLISHED, ids);
            services.forEach(DeviceService::register);
            repairLostServices();
        }

        @Override
        public void detach() {
            attachments.remove(this);
            backend.detach(() -> {
                services.forEach(DeviceService::withdraw);
                repairLostServices();
            });
        }
    }
}
