package org.offload4j.isolation;

import org.offload4j.internal.BundleClasses;
import org.offload4j.internal.Isolation;
import org.offload4j.isolation.parent.ProxyPlugin;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;

/** Registers the service. A backend that has been isolated goes on working if this bundle stops. */
public final class IsolationActivator implements BundleActivator {
    @Override
    public void start(BundleContext context) {
        Bundle own = context.getBundle();
        context.registerService(Isolation.class, (name, backend) -> new ProxyPlugin(name, own, backend), null);
    }

    @Override
    public void stop(BundleContext context) {
        BundleClasses.loadAll(context.getBundle());
    }
}
