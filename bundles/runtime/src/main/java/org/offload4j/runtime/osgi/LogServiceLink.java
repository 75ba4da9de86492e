package org.offload4j.runtime.osgi;

import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;
import org.osgi.service.log.LoggerFactory;
import org.osgi.util.tracker.ServiceTracker;

/**
 * Copies what any part of Offload4j logs to the Log Service, while there is one. They all log through
 * {@link System.Logger}, which needs no service and so also works after a bundle has stopped.
 */
final class LogServiceLink extends ServiceTracker<Object, Handler> {
    LogServiceLink(BundleContext context) {
        super(context, "org.osgi.service.log.LoggerFactory", null);
    }

    @Override
    public @Nullable Handler addingService(ServiceReference<Object> reference) {
        Object factory = context.getService(reference);
        return factory == null ? null : Forwarder.attach(factory);
    }

    @Override
    public void removedService(ServiceReference<Object> reference, Handler handler) {
        handler.close();
        super.removedService(reference, handler);
    }

    private static final class Forwarder extends Handler {
        private final java.util.logging.Logger source = java.util.logging.Logger.getLogger("org.offload4j");
        private final LoggerFactory factory;

        private Forwarder(LoggerFactory factory) {
            this.factory = factory;
        }

        static Handler attach(Object factory) {
            Forwarder forwarder = new Forwarder((LoggerFactory) factory);
            forwarder.source.addHandler(forwarder);
            return forwarder;
        }

        @Override
        public void publish(LogRecord entry) {
            org.osgi.service.log.Logger logger = factory.getLogger(entry.getLoggerName());
            Object[] parts = Stream.concat(Stream.of(entry.getMessage()), Stream.ofNullable(entry.getThrown()))
                    .toArray();
            int level = entry.getLevel().intValue();
            if (level >= Level.SEVERE.intValue()) {
                logger.error("{}", parts);
            } else if (level >= Level.WARNING.intValue()) {
                logger.warn("{}", parts);
            } else if (level >= Level.INFO.intValue()) {
                logger.info("{}", parts);
            } else {
                logger.debug("{}", parts);
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {
            source.removeHandler(this);
        }
    }
}
