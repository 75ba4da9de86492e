package org.offload4j.opencl;

import org.offload4j.spi.BackendActivator;
import org.osgi.framework.BundleContext;

/** Starts and stops the OpenCL backend. */
public final class OpenClActivator extends BackendActivator<OpenClPlugin> {
    public OpenClActivator() {
        super(OpenClPlugin.class);
    }

    @Override
    protected OpenClPlugin createPlugin(BundleContext context) {
        return new OpenClPlugin();
    }
}
