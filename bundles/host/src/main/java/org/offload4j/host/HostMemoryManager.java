package org.offload4j.host;

import org.offload4j.spi.DeviceRegistry;
import org.offload4j.spi.MemoryManager;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceScope;

/** Attaches the host plugin to the runtime for as long as both are there. */
@Component(service = {})
public final class HostMemoryManager extends MemoryManager {
    @Activate
    public HostMemoryManager(
            @Reference HostPlugin plugin, @Reference(scope = ReferenceScope.PROTOTYPE) DeviceRegistry registry) {
        super(plugin, registry);
    }
}
