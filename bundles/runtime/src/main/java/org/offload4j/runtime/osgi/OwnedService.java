package org.offload4j.runtime.osgi;

import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.osgi.framework.Bundle;
import org.osgi.framework.Constants;
import org.osgi.framework.PrototypeServiceFactory;
import org.osgi.framework.ServiceRegistration;

/** Gives each bundle an instance of its own, and closes it when the bundle lets go, so a client cannot leak. */
final class OwnedService<S> implements PrototypeServiceFactory<S> {
    private final Function<String, S> open;
    private final Consumer<S> close;

    OwnedService(Function<String, S> open, Consumer<S> close) {
        this.open = open;
        this.close = close;
    }

    @Override
    public S getService(Bundle bundle, ServiceRegistration<S> registration) {
        long id = bundle.getBundleId();
        return open.apply(
                id == Constants.SYSTEM_BUNDLE_ID
                        ? "application"
                        : Objects.requireNonNullElse(bundle.getSymbolicName(), "bundle " + id));
    }

    @Override
    public void ungetService(Bundle bundle, ServiceRegistration<S> registration, S service) {
        close.accept(service);
    }
}
