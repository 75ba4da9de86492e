package org.offload4j.cuda;

import org.offload4j.spi.DeviceRegistry;
import org.offload4j.spi.MemoryManager;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceScope;

/** Attaches the CUDA plugin to the runtime for as long as both are there. */
@Component(service = {})
public final class CudaMemoryManager extends MemoryManager {
    @Activate
    public CudaMemoryManager(
            @Reference CudaPlugin plugin, @Reference(scope = ReferenceScope.PROTOTYPE) DeviceRegistry registry) {
        super(plugin, registry);
    }
}
