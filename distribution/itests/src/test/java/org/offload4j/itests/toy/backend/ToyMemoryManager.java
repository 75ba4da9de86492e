package org.offload4j.itests.toy.backend;

import org.offload4j.spi.DeviceRegistry;
import org.offload4j.spi.MemoryManager;

/** The component that manager.xml declares. */
public final class ToyMemoryManager extends MemoryManager {
    public ToyMemoryManager(ToyPlugin plugin, DeviceRegistry registry) {
        super(plugin, registry);
    }
}
