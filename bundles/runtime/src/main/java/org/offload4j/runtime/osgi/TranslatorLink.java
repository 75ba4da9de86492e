package org.offload4j.runtime.osgi;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.Optional;
import java.util.function.Supplier;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.internal.Failures;
import org.offload4j.internal.JavaTranslator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.ServiceReference;

/**
 * Finds the bundle for kernels in Java. The launcher only says where it is, and it is installed at its first use, so that
 * other applications pay nothing for it.
 */
record TranslatorLink(BundleContext context) implements Supplier<JavaTranslator> {
    private static final String LOCATION = "offload4j.shipped.translator.bundle";

    @Override
    public JavaTranslator get() {
        // Felix gives up on its locks when the thread is interrupted.
        boolean interrupted = Thread.interrupted();
        try {
            return find().or(this::install)
                    .orElseThrow(() -> new OffloadException(
                            ErrorCode.UNSUPPORTED,
                            "kernels in Java need the bundle offload4j-java-kernels; install and start it"));
        } catch (IllegalStateException e) {
            throw new OffloadException(ErrorCode.UNINITIALISED, "the runtime's bundle has stopped", e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** The framework releases the service when either bundle stops. */
    private Optional<JavaTranslator> find() {
        ServiceReference<JavaTranslator> reference = context.getServiceReference(JavaTranslator.class);
        return Optional.ofNullable(reference).map(context::getService);
    }

    private synchronized Optional<JavaTranslator> install() {
        String location = context.getProperty(LOCATION);
        if (location != null) {
            try (InputStream in = URI.create(location).toURL().openStream()) {
                context.installBundle(location, in).start();
            } catch (IOException | BundleException e) {
                throw new OffloadException(
                        ErrorCode.UNSUPPORTED,
                        "the bundle for kernels in Java did not start: " + Failures.describe(e),
                        e);
            }
        }
        return find();
    }
}
