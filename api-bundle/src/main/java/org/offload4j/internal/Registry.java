package org.offload4j.internal;

import org.offload4j.spi.DeviceRegistry;
import org.osgi.annotation.versioning.ProviderType;

/** What a memory manager does with the runtime's {@link DeviceRegistry}. */
@ProviderType
public interface Registry extends DeviceRegistry {
    /**
     * Builds pools and devices for a plugin, and takes over the lease.
     *
     * @throws org.offload4j.OffloadException if a backend of that name is attached; the lease then stays with the caller
     */
    Attachment attach(Lease lease);

    /** A plugin's place in the runtime. */
    @ProviderType
    interface Attachment {
        /** Registers the {@link org.offload4j.Device} services. Blocks while their users activate. */
        void publish();

        /**
         * Withdraws the services, drains, revokes, frees and gives back the lease. Blocks while users deactivate and, up
         * to a deadline, while work drains. Further calls do nothing.
         */
        void detach();
    }
}
