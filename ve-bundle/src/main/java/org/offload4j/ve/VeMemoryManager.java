package org.offload4j.ve;

import org.offload4j.spi.DeviceRegistry;
import org.offload4j.spi.MemoryManager;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceScope;

/** Attaches the Vector Engine plugin to the runtime for as long as both are there. */
@Component(service = {})
public final class VeMemoryManager extends MemoryManager {
    @Activate
    public VeMemoryManager(
            @Reference VePlugin plugin, @Reference(scope = ReferenceScope.PROTOTYPE) DeviceRegistry registry) {
        super(plugin, registry);
    }
}
