package org.offload4j.spi;

import org.osgi.annotation.versioning.ProviderType;

/** The runtime's service for backends, which only hand it to their {@link MemoryManager}. */
@ProviderType
public interface DeviceRegistry {}
