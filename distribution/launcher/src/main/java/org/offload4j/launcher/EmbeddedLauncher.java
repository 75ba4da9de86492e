package org.offload4j.launcher;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.spi.Launcher;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;

/** Counts the opens of one shared container. The lock is held while it starts and stops, so none sees it half built. */
public final class EmbeddedLauncher implements Launcher {
    private static @Nullable Container container;
    private static int opens;

    @Override
    public Offload open() {
        synchronized (EmbeddedLauncher.class) {
            if (container == null) {
                container = Container.start(List.of(), Map.of());
            }
            opens++;
            try {
                return new CountedOffload(newScope(container.context()), EmbeddedLauncher::release);
            } catch (RuntimeException e) {
                release();
                throw e;
            }
        }
    }

    private static Offload newScope(BundleContext context) {
        try {
            ServiceReference<Offload> reference = context.getServiceReference(Offload.class);
            Offload application = reference == null ? null : context.getService(reference);
            if (application != null) {
                return application.newScope();
            }
        } catch (IllegalStateException ignored) {
            // The JVM is exiting, and has stopped the container.
        }
        throw new OffloadException(ErrorCode.UNINITIALISED, "the runtime is uninitialised: it has been shut down");
    }

    private static synchronized void release() {
        if (--opens == 0) {
            Container last = requireNonNull(container);
            container = null;
            last.close();
        }
    }
}
