package org.offload4j.runtime.osgi;

import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.offload4j.runtime.handles.Reclaimed;
import org.osgi.framework.Bundle;
import org.osgi.framework.Constants;
import org.osgi.framework.PrototypeServiceFactory;
import org.osgi.framework.ServiceRegistration;

/** Gives each bundle an instance of its own, and closes it when the bundle lets go, so a client cannot leak. */
final class OwnedService<S> implements PrototypeServiceFactory<S> {
    private final Function<String, S> open;
    private final BiConsumer<S, Reclaimed> close;

    OwnedService(Function<String, S> open, BiConsumer<S, Reclaimed> close) {
        this.open = open;
        this.close = close;
    }

    @Override
    public S getService(Bundle bundle, ServiceRegistration<S> registration) {
        return open.apply(nameOf(bundle));
    }

    @Override
    public void ungetService(Bundle bundle, ServiceRegistration<S> registration, S service) {
        Reclaimed reclaimed = new Reclaimed();
        try {
            close.accept(service, reclaimed);
        } finally {
            // An application that exits need not tidy up first.
            if (bundle.getBundleId() != Constants.SYSTEM_BUNDLE_ID) {
                reclaimed.log(nameOf(bundle));
            }
        }
    }

    private static String nameOf(Bundle bundle) {
        long id = bundle.getBundleId();
        return id == Constants.SYSTEM_BUNDLE_ID
                ? "application"
                : Objects.requireNonNullElse(bundle.getSymbolicName(), "bundle " + id);
    }
}
