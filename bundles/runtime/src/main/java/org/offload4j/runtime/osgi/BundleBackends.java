package org.offload4j.runtime.osgi;

import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.offload4j.BackendInfo;
import org.offload4j.BackendInfo.State;
import org.offload4j.Backends;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.ReloadOptions;
import org.offload4j.ReloadReport;
import org.offload4j.runtime.core.AttachedBackend;
import org.offload4j.runtime.core.DeviceSlot;
import org.offload4j.runtime.core.OffloadRuntime;
import org.offload4j.runtime.core.Reload;
import org.offload4j.spi.BackendActivator;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;

/** Manages backends with the framework's ordinary operations, and keeps no state that could disagree with it. */
final class BundleBackends implements Backends {
    /** Where a reload took a bundle's code from, while the bundle has not changed since. */
    private record Origin(long bundle, long changed, String location) {}

    private final BundleContext context;
    private final OffloadRuntime runtime;

    private final DeviceServices devices;
    private final FrameworkCalls framework;
    private final Map<String, Origin> origins = new ConcurrentHashMap<>();

    BundleBackends(BundleContext context, OffloadRuntime runtime, DeviceServices devices) {
        this.devices = devices;
        framework = new FrameworkCalls(runtime);
        this.context = context;
        this.runtime = runtime;
    }

    @Override
    public List<BackendInfo> list() {
        Map<String, BackendInfo> all = new TreeMap<>();
        bundles().forEach((name, bundle) -> all.put(name, describe(name, bundle)));
        for (AttachedBackend backend : runtime.quarantined()) {
            BackendInfo current = all.get(backend.name());
            if (current == null || current.state() == State.STOPPED) {
                String version = current == null ? "" : current.version();
                all.put(
                        backend.name(),
                        new BackendInfo(backend.name(), version, State.QUARANTINED, List.of(), backend.holdUp()));
            } else {
                String detail = (current.detail().isEmpty() ? "" : current.detail() + "; ")
                        + "an earlier start is quarantined: " + backend.holdUp();
                all.put(
                        backend.name(),
                        new BackendInfo(backend.name(), current.version(), current.state(), current.devices(), detail));
            }
        }
        return List.copyOf(all.values());
    }

    @Override
    public BackendInfo install(Path jar) {
        runtime.checkRunning();
        return install(BackendJar.read(jar));
    }

    @Override
    public BackendInfo install(String nameOrUrl) {
        return install(framework.ask(() -> BackendJar.read(nameOrUrl, context)));
    }

    private BackendInfo install(BackendJar jar) {
        if (bundles().containsKey(jar.name()) || framework.ask(() -> context.getBundle(jar.location()) != null)) {
            throw new OffloadException(
                    ErrorCode.INVALID_ARGUMENT, "backend " + jar.name() + " is already installed; uninstall it first");
        }
        Bundle bundle;
        try {
            bundle = context.installBundle(jar.location(), new ByteArrayInputStream(jar.bytes()));
        } catch (BundleException | IllegalStateException e) {
            throw framework.failure("could not install backend " + jar.name(), e);
        }
        try {
            return start(jar.name(), bundle);
        } catch (OffloadException e) {
            try {
                bundle.uninstall();
            } catch (BundleException | IllegalStateException second) {
                e.addSuppressed(second);
            }
            throw e;
        }
    }

    @Override
    public void uninstall(String name) {
        Bundle bundle = find(name);
        try {
            // Stopped apart, because the framework only logs what fails during an uninstall.
            stop(name, bundle);
        } finally {
            framework.change("uninstall backend " + name, bundle::uninstall);
        }
    }

    @Override
    public BackendInfo start(String name) {
        Bundle bundle = find(name);
        if (describe(name, bundle).state() == State.DETACHED) {
            stop(name, bundle);
        }
        return start(name, bundle);
    }

    private BackendInfo start(String name, Bundle bundle) {
        framework.change("start backend " + name, bundle::start);
        Activation.await(name, () -> describe(name, bundle).state() != State.DETACHED);
        BackendInfo info = describe(name, bundle);
        if (info.state() == State.DETACHED) {
            throw new OffloadException(
                    ErrorCode.BACKEND_FAILURE, "could not start backend " + name + ": " + info.detail());
        }
        return info;
    }

    @Override
    public void stop(String name) {
        stop(name, find(name));
    }

    private void stop(String name, Bundle bundle) {
        attached(name).flatMap(AttachedBackend::reload).ifPresent(Reload::awaitExchange);
        framework.change("stop backend " + name + " cleanly", bundle::stop);
    }

    @Override
    public ReloadReport reload(String name, ReloadOptions options) {
        Bundle bundle = find(name);
        try {
            BackendJar old = BackendJar.copyOf(name, originOf(name, bundle), bundle);
            BackendJar next = options.jar().map(BackendJar::read).orElseGet(() -> readAgain(old));
            if (!next.name().equals(name)) {
                throw new OffloadException(
                        ErrorCode.INVALID_ARGUMENT,
                        options.jar().map(Path::toString).orElse(next.location()) + " holds backend " + next.name());
            }
            return reload(bundle, old, next, options);
        } catch (OffloadException e) {
            throw new OffloadException(e.code(), "could not reload backend " + name + ": " + e.getMessage(), e);
        }
    }

    private ReloadReport reload(Bundle bundle, BackendJar old, BackendJar next, ReloadOptions options) {
        String name = old.name();
        BundleReload change = new BundleReload(framework, devices, bundle, old, next);
        BackendJar running = old;
        try {
            Optional<Reload> reload = attached(name).map(backend -> change.underLoad(backend, options));
            if (reload.isEmpty()) {
                change.whileIdle();
            }
            running = next;
            return reload.map(done -> done.report(describe(name, bundle)))
                    .orElseGet(() -> new ReloadReport(start(name, bundle), Duration.ZERO, 0, List.of()));
        } finally {
            origins.put(name, new Origin(bundle.getBundleId(), bundle.getLastModified(), running.location()));
        }
    }

    private String originOf(String name, Bundle bundle) {
        Origin known = origins.get(name);
        return known != null && known.bundle() == bundle.getBundleId() && known.changed() == bundle.getLastModified()
                ? known.location()
                : bundle.getLocation();
    }

    private BackendJar readAgain(BackendJar running) {
        try {
            return framework.ask(() -> BackendJar.read(running.location(), context));
        } catch (OffloadException e) {
            if (e.code() == ErrorCode.IO || e.code() == ErrorCode.NOT_FOUND) {
                return running;
            }
            throw e;
        }
    }

    private Optional<AttachedBackend> attached(String name) {
        return runtime.backends().stream()
                .filter(backend -> backend.name().equals(name))
                .findFirst();
    }

    private static BackendInfo describe(AttachedBackend backend, String version) {
        List<String> ids = backend.slots().stream().map(DeviceSlot::id).toList();
        Optional<Reload> reload = backend.reload();
        if (reload.isPresent()) {
            return new BackendInfo(
                    backend.name(), version, State.RELOADING, ids, reload.get().activity());
        }
        return ids.isEmpty()
                ? new BackendInfo(
                        backend.name(),
                        version,
                        State.UNAVAILABLE,
                        ids,
                        backend.unavailable().orElse("no device"))
                : new BackendInfo(backend.name(), version, State.ACTIVE, ids, backend.notes());
    }

    private BackendInfo describe(String name, Bundle bundle) {
        String version = bundle.getVersion().toString();
        Optional<AttachedBackend> attached = attached(name);
        if (attached.isPresent()) {
            return describe(attached.get(), version);
        }
        Optional<String> failure = Activation.failure(name);
        if (bundle.getState() == Bundle.ACTIVE) {
            return new BackendInfo(
                    name, version, State.DETACHED, List.of(), failure.orElse("its memory manager is not active"));
        }
        return new BackendInfo(
                name, version, failure.isPresent() ? State.FAILED : State.STOPPED, List.of(), failure.orElse(""));
    }

    private Bundle find(String name) {
        Map<String, Bundle> bundles = bundles();
        Bundle bundle = bundles.get(name);
        if (bundle == null) {
            String installed = bundles.isEmpty() ? "none" : String.join(", ", bundles.keySet());
            throw new OffloadException(ErrorCode.NOT_FOUND, "no backend " + name + "; installed: " + installed);
        }
        return bundle;
    }

    /** Of two bundles that claim one name, the one that is running counts, and otherwise the older. */
    private Map<String, Bundle> bundles() {
        Map<String, Bundle> bundles = new TreeMap<>();
        for (Bundle bundle : framework.ask(context::getBundles)) {
            String name = bundle.getHeaders("").get(BackendActivator.NAME_HEADER);
            if (name != null) {
                bundles.merge(
                        name,
                        bundle,
                        (older, newer) ->
                                older.getState() != Bundle.ACTIVE && newer.getState() == Bundle.ACTIVE ? newer : older);
            }
        }
        return bundles;
    }
}
