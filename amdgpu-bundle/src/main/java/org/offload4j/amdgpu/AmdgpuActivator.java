package org.offload4j.amdgpu;

import org.offload4j.spi.BackendActivator;
import org.osgi.framework.BundleContext;

/** Starts and stops the AMDGPU backend. */
public final class AmdgpuActivator extends BackendActivator<AmdgpuPlugin> {
    public AmdgpuActivator() {
        super(AmdgpuPlugin.class);
    }

    @Override
    protected AmdgpuPlugin createPlugin(BundleContext context) {
        return new AmdgpuPlugin();
    }
}
