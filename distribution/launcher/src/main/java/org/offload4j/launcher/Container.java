package org.offload4j.launcher;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.felix.framework.FrameworkFactory;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.internal.ExitTeardown;
import org.offload4j.internal.Failures;
import org.offload4j.internal.TempFolder;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.launch.Framework;
import org.osgi.framework.wiring.FrameworkWiring;

/**
 * One Felix framework with the runtime and the shipped backends, in a temporary folder. It stops when it is closed, or
 * else when the JVM exits, unless the setting {@code exit.teardown} is off.
 */
final class Container implements AutoCloseable {
    /** The API and Ops come from the class path, so that the application and the bundles share their classes. */
    private static final String API_PACKAGES =
            "org.offload4j;version=1.1.0,org.offload4j.spi;version=1.1.0,org.offload4j.internal;version=1.0.0,"
                    + "org.offload4j.ops;version=1.0.0,org.offload4j.openmp;version=1.1.0";

    enum Use {
        /** An application's, which may have a shutdown hook of its own. */
        APPLICATION,
        /** A command's. */
        COMMAND,
        /** A process's only one, in which no bundle is ever replaced. It takes bundles from the class path where it can. */
        FIXED
    }

    private final TempFolder storage;
    private final @Nullable ClassPathBundles connector;
    private final Framework framework;
    private final ExitHook exitHook = new ExitHook(this::close);
    private boolean closed;

    private Container(TempFolder storage, Map<String, String> settings, Use use) {
        this.storage = storage;
        connector = use == Use.FIXED ? ClassPathBundles.ifIntact() : null;
        Map<String, String> all = new HashMap<>(ShippedBundles.properties());
        all.put("felix.service.urlhandlers", "false"); // They are global to the JVM, and would outlive the container.
        // The runtime imports these dynamically, which would cost a run of the resolver each.
        all.put(Constants.FRAMEWORK_BOOTDELEGATION, "jdk.jfr,sun.misc");
        all.put("felix.cache.locking", "false");
        all.put("felix.log.level", "0");
        all.put("felix.resolver.parallelism", "1"); // Its threads would outlive the container by a minute.
        all.put(Constants.FRAMEWORK_STORAGE, storage.path().toString());
        all.putAll(settings);
        all.merge(Constants.FRAMEWORK_SYSTEMPACKAGES_EXTRA, API_PACKAGES, (given, api) -> given + "," + api);
        framework = new FrameworkFactory().newFramework(all, connector);
    }

    /**
     * Starts a container. If that fails, nothing of it is left.
     *
     * @param backends the shipped backends to start
     * @param libraries more bundles, to install after the backends and not to start
     * @param extras more bundles, to start after the backends
     * @param settings more framework properties
     */
    static Container start(
            List<String> backends, List<URL> libraries, List<URL> extras, Map<String, String> settings, Use use) {
        TempFolder storage;
        try {
            storage = TempFolder.create("felix");
        } catch (IOException e) {
            throw new OffloadException(ErrorCode.UNINITIALISED, "the runtime needs a temporary folder: " + e, e);
        }
        Container container = null;
        try {
            container = new Container(storage, settings, use);
            container.exitHook.add(use == Use.APPLICATION);
            container.boot(backends, libraries, extras);
            return container;
        } catch (Throwable e) {
            Failures undoing = new Failures();
            undoing.attempt("undo the start", container == null ? () -> delete(storage) : container::close);
            Throwable cause = e.getCause() instanceof OffloadException fromActivator ? fromActivator : e;
            String reason = Failures.describe(cause) + (undoing.isEmpty() ? "" : "; " + undoing);
            throw new OffloadException(ErrorCode.UNINITIALISED, "the runtime could not start: " + reason, cause);
        }
    }

    private void boot(List<String> backends, List<URL> libraries, List<URL> extras) throws Throwable {

        new ContainerThread("offload4j-start", () -> startBundles(backends, libraries, extras)).runAndWait();
    }

    private void startBundles(List<String> backendNames, List<URL> libraries, List<URL> extras)
            throws BundleException, IOException {
        framework.start();
        List<Bundle> runtime =
                install(ShippedBundles.RUNTIME.stream().map(ShippedBundles::url).toList());
        List<Bundle> backends =
                install(backendNames.stream().map(ShippedBundles::backendUrl).toList());
        resolveAll();
        for (Bundle bundle : runtime) {
            bundle.start();
        }
        for (Bundle backend : backends) {
            try {
                backend.start();
            } catch (BundleException ignored) {
                // One backend's failure leaves the others alone, and Backends.list gives the reason.
            }
        }
        // Only now, so that no optional import of the runtime or SCR is wired to one of them.
        install(libraries);
        List<Bundle> others = install(extras);
        resolveAll();
        for (Bundle bundle : others) {
            bundle.start();
        }
    }

    private List<Bundle> install(List<URL> urls) throws BundleException, IOException {
        List<Bundle> installed = new ArrayList<>();
        for (URL url : urls) {
            try (InputStream in = connector != null && connector.has(url.toString()) ? null : url.openStream()) {
                installed.add(context().installBundle(url.toString(), in));
            }
        }
        return installed;
    }

    /** Each run of the resolver goes through all of the JDK's packages. A bundle that it leaves says why at its start. */
    private void resolveAll() {
        framework.adapt(FrameworkWiring.class).resolveBundles(null);
    }

    /** The system bundle's context. Throws once the container has stopped. */
    BundleContext context() {
        BundleContext context = framework.getBundleContext();
        if (context == null) {
            throw hasShutDown();
        }
        return context;
    }

    static OffloadException hasShutDown() {
        return new OffloadException(
                ErrorCode.UNINITIALISED, "the runtime is uninitialised: it has been shut down" + ExitTeardown.hint());
    }

    /** Stops everything, or waits for the thread that is doing so. Throws for all that failed, together. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        Failures failures = new Failures();
        StandardStreams streams = StandardStreams.now();
        ContainerThread stop = new ContainerThread("offload4j-stop", () -> stop(failures));
        closed = true;
        try {
            stop.runEvenWithoutThread();
        } catch (Throwable e) {
            failures.add("stop the framework", e);
        }
        failures.attempt("restore the standard streams", streams::restore);
        exitHook.remove();
        failures.attempt("delete " + storage.path(), () -> delete(storage));
        failures.throwIfAny("the runtime shut down with failures");
    }

    /** Stops the bundles one by one, newest first, because the framework's own stop would only log their failures. */
    private void stop(Failures failures) throws BundleException, InterruptedException {
        for (Bundle bundle : bundles().reversed()) {
            try {
                if (bundle.getBundleId() != Constants.SYSTEM_BUNDLE_ID && bundle.getState() == Bundle.ACTIVE) {
                    bundle.stop(Bundle.STOP_TRANSIENT);
                }
            } catch (IllegalStateException ignored) {
                // It was uninstalled meanwhile.
            } catch (Throwable e) {
                failures.add(
                        "stop " + bundle.getSymbolicName() + " cleanly", Objects.requireNonNullElse(e.getCause(), e));
            }
        }
        framework.stop();
        framework.waitForStop(0);
    }

    private List<Bundle> bundles() {
        try {
            return List.of(context().getBundles());
        } catch (OffloadException | IllegalStateException stopped) {
            return List.of();
        }
    }

    /** For a container that is never closed. The bundles' files are open, and so stay readable. */
    void deleteStorage() {
        delete(storage);
    }

    private static void delete(TempFolder storage) {
        try {
            storage.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
