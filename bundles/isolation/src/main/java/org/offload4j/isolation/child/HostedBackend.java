package org.offload4j.isolation.child;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.internal.Failures;
import org.offload4j.internal.Lease;
import org.offload4j.internal.Registry;
import org.offload4j.spi.MemoryManager;
import org.offload4j.spi.Plugin;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;
import org.osgi.framework.Version;

/**
 * Starts a backend's own activator, and takes the place of the framework and the runtime for it. A real framework would double
 * the child's start and would need a folder, and a backend asks it for next to nothing.
 */
final class HostedBackend implements Registry, Registry.Attachment {
    private final BundleActivator activator;
    private final BundleContext context;
    private @Nullable Plugin plugin;
    private @Nullable Lease lease;

    private static final class Manager extends MemoryManager {
        Manager(Plugin plugin, Registry registry) {
            super(plugin, registry);
            activate();
        }
    }

    HostedBackend(Map<String, String> headers) {
        Bundle bundle = standIn(Bundle.class, (proxy, method, arguments) -> switch (method.getName()) {
            case "getHeaders" -> FrameworkUtil.asDictionary(headers);
            case "getSymbolicName" -> headers.get(Constants.BUNDLE_SYMBOLICNAME);
            case "getVersion" -> Version.parseVersion(headers.get(Constants.BUNDLE_VERSION));
            case "getEntry", "getResource" ->
                ClassLoader.getSystemResource(((String) arguments[0]).replaceFirst("^/", ""));
            case "hashCode" -> 0;
            case "equals" -> proxy == arguments[0];
            default -> throw unsupported(method);
        });
        context = standIn(BundleContext.class, (_, method, arguments) -> switch (method.getName()) {
            case "getBundle" -> bundle;
            case "getProperty" -> System.getProperty((String) arguments[0]);
            case "registerService" -> {
                if (arguments[1] instanceof Plugin registered) {
                    plugin = registered;
                }
                yield standIn(ServiceRegistration.class, (_, _, _) -> null);
            }
            default -> throw unsupported(method);
        });
        try {
            activator = Class.forName(requireNonNull(headers.get(Constants.BUNDLE_ACTIVATOR))
                            .strip())
                    .asSubclass(BundleActivator.class)
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new OffloadException(
                    ErrorCode.BACKEND_FAILURE, "its activator cannot be made in a child process: " + e, e);
        }
    }

    private static <T> T standIn(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private static OffloadException unsupported(Method method) {
        return new OffloadException(
                ErrorCode.UNSUPPORTED,
                "an isolated backend has no framework, so it cannot call "
                        + method.getDeclaringClass().getSimpleName() + "." + method.getName());
    }

    Lease start() {
        try {
            activator.start(context);
        } catch (Exception e) {
            throw unchecked(e);
        }
        var _ = new Manager(requireNonNull(plugin), this);
        return requireNonNull(lease);
    }

    void stop() {
        try {
            activator.stop(context);
        } catch (Exception e) {
            throw unchecked(e);
        }
    }

    private static RuntimeException unchecked(Exception e) {
        return e instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(e);
    }

    @Override
    public Attachment attach(Lease given) {
        lease = given;
        return this;
    }

    @Override
    public void publish() {}

    @Override
    public void detach() {
        requireNonNull(lease).release(new Failures());
    }
}
