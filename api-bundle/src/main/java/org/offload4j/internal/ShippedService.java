package org.offload4j.internal;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.Optional;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.ServiceReference;

/**
 * Finds the service of an optional bundle. The launcher only says where that bundle is, and it is installed at its first use,
 * so that other applications pay nothing for it.
 */
public final class ShippedService {
    private ShippedService() {}

    /**
     * The framework releases the service when either bundle stops.
     *
     * @param name the bundle's name after {@code offload4j-}
     * @param feature what needs it, for the message if it is missing
     */
    public static <T> T get(BundleContext context, Class<T> type, String name, String feature) {
        // Felix gives up on its locks when the thread is interrupted.
        boolean interrupted = Thread.interrupted();
        try {
            return find(context, type)
                    .or(() -> install(context, type, name))
                    .orElseThrow(() -> new OffloadException(
                            ErrorCode.UNSUPPORTED,
                            feature + " need the bundle offload4j-" + name + "; install and start it"));
        } catch (IllegalStateException e) {
            throw new OffloadException(ErrorCode.UNINITIALISED, "the runtime's bundle has stopped", e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static <T> Optional<T> find(BundleContext context, Class<T> type) {
        ServiceReference<T> reference = context.getServiceReference(type);
        return Optional.ofNullable(reference).map(context::getService);
    }

    /** The framework installs and starts a location once, however many threads ask. */
    private static <T> Optional<T> install(BundleContext context, Class<T> type, String name) {
        String location = context.getProperty("offload4j.shipped." + name + ".bundle");
        if (location != null) {
            try (InputStream in = URI.create(location).toURL().openStream()) {
                context.installBundle(location, in).start();
            } catch (IOException | BundleException e) {
                throw new OffloadException(
                        ErrorCode.UNSUPPORTED,
                        "the bundle offload4j-" + name + " did not start: " + Failures.describe(e),
                        e);
            }
        }
        return find(context, type);
    }
}
