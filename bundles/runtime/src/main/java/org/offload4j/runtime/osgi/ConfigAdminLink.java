package org.offload4j.runtime.osgi;

import java.io.IOException;
import java.util.Dictionary;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.offload4j.OffloadException;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.cm.Configuration;
import org.osgi.service.cm.ConfigurationAdmin;
import org.osgi.service.cm.ManagedService;

/** The runtime's side of Config Admin. Its package is imported dynamically, so only {@link Updates} needs it. */
final class ConfigAdminLink {
    private static final String ADMIN = "org.osgi.service.cm.ConfigurationAdmin";

    private ConfigAdminLink() {}

    /** The stored configuration. The runtime reads it at its start, because the first update may come after its first user. */
    static @Nullable Dictionary<String, ?> stored(BundleContext context) throws IOException, InvalidSyntaxException {
        ServiceReference<?> admin = context.getServiceReference(ADMIN);
        return admin == null ? null : Updates.stored(context, admin);
    }

    /** The listener may throw {@link OffloadException} to refuse a configuration, and gets null for a deleted one. */
    static ServiceRegistration<?> follow(BundleContext context, Consumer<@Nullable Dictionary<String, ?>> listener) {
        return context.registerService(
                "org.osgi.service.cm.ManagedService",
                new MadeOnDemand<>(() -> Updates.to(listener)),
                FrameworkUtil.asDictionary(Map.of(Constants.SERVICE_PID, SettingSources.PID)));
    }

    private record Updates(Consumer<@Nullable Dictionary<String, ?>> listener) implements ManagedService {
        static Object to(Consumer<@Nullable Dictionary<String, ?>> listener) {
            return new Updates(listener);
        }

        static @Nullable Dictionary<String, ?> stored(BundleContext context, ServiceReference<?> reference)
                throws IOException, InvalidSyntaxException {
            try {
                Configuration[] found = context.getService(reference) instanceof ConfigurationAdmin admin
                        ? admin.listConfigurations("(service.pid=" + SettingSources.PID + ")")
                        : null;
                return found == null ? null : found[0].getProperties();
            } finally {
                context.ungetService(reference);
            }
        }

        @Override
        public void updated(@Nullable Dictionary<String, ?> configuration) {
            try {
                listener.accept(configuration);
            } catch (OffloadException e) {
                // Config Admin would only log an exception, and to a service that may not be there.
                System.getLogger("org.offload4j")
                        .log(System.Logger.Level.ERROR, e.getMessage() + "; the settings stay as they were");
            }
        }
    }
}
