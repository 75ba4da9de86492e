package org.offload4j.host;

import org.offload4j.spi.BackendActivator;
import org.osgi.framework.BundleContext;

/** Starts and stops the host backend. */
public final class HostActivator extends BackendActivator<HostPlugin> {
    public HostActivator() {
        super(HostPlugin.class);
    }

    @Override
    protected HostPlugin createPlugin(BundleContext context) {
        return new HostPlugin();
    }
}
