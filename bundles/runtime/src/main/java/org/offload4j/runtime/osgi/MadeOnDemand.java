package org.offload4j.runtime.osgi;

import java.util.function.Supplier;
import org.osgi.framework.Bundle;
import org.osgi.framework.PrototypeServiceFactory;
import org.osgi.framework.ServiceRegistration;

/** A service whose object is asked for at each use, and needs no cleaning up. */
record MadeOnDemand<S>(Supplier<S> maker) implements PrototypeServiceFactory<S> {
    @Override
    public S getService(Bundle user, ServiceRegistration<S> registration) {
        return maker.get();
    }

    @Override
    public void ungetService(Bundle user, ServiceRegistration<S> registration, S service) {}
}
