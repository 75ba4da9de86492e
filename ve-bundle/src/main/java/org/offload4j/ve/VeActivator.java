package org.offload4j.ve;

import org.offload4j.spi.BackendActivator;
import org.osgi.framework.BundleContext;

/** Starts and stops the Vector Engine backend. */
public final class VeActivator extends BackendActivator<VePlugin> {
    public VeActivator() {
        super(VePlugin.class);
    }

    @Override
    protected VePlugin createPlugin(BundleContext context) {
        return new VePlugin();
    }
}
