package org.offload4j.cuda;

import org.offload4j.spi.BackendActivator;
import org.osgi.framework.BundleContext;

/** Starts and stops the CUDA backend. */
public final class CudaActivator extends BackendActivator<CudaPlugin> {
    public CudaActivator() {
        super(CudaPlugin.class);
    }

    @Override
    protected CudaPlugin createPlugin(BundleContext context) {
        return new CudaPlugin();
    }
}
