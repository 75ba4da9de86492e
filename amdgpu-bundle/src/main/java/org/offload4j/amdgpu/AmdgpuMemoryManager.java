package org.offload4j.amdgpu;

import org.offload4j.spi.DeviceRegistry;
import org.offload4j.spi.MemoryManager;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceScope;

/** Attaches the AMDGPU plugin to the runtime for as long as both are there. */
@Component(service = {})
public final class AmdgpuMemoryManager extends MemoryManager {
    @Activate
    public AmdgpuMemoryManager(
            @Reference AmdgpuPlugin plugin, @Reference(scope = ReferenceScope.PROTOTYPE) DeviceRegistry registry) {
        super(plugin, registry);
    }
}
