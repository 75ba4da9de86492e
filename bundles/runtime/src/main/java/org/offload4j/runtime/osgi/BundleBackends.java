package org.offload4j.runtime.osgi;

import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.offload4j.BackendInfo;
import org.offload4j.BackendInfo.State;
import org.offload4j.Backends;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.runtime.concurrent.Backoff;
import org.offload4j.runtime.core.AttachedBackend;
import org.offload4j.runtime.core.DeviceSlot;
import org.offload4j.runtime.core.OffloadRuntime;
import org.offload4j.spi.BackendActivator;
import org.offload4j.spi.Failures;
import org.offload4j.spi.LifecycleLog;
import org.offload4j.spi.LifecycleLog.Step;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;

/** Manages backends with the framework's ordinary operations, and keeps no state that could disagree with it. */
final class BundleBackends implements Backends {
    /** SCR normally activates within the bundle's start, but leaves it to another thread that is already at work. */
    private static final Duration ACTIVATION_TIME = Duration.ofSeconds(2);

    private final BundleContext context;
    private final OffloadRuntime runtime;

    BundleBackends(BundleContext context, OffloadRuntime runtime) {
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
                String detail = "its work has not ended, so nothing of it is freed yet";
                all.put(backend.name(), new BackendInfo(backend.name(), version, State.QUARANTINED, List.of(), detail));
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
        return install(withContext(() -> BackendJar.read(nameOrUrl, context)));
    }

    private BackendInfo install(BackendJar jar) {
        if (bundles().containsKey(jar.name()) || withContext(() -> context.getBundle(jar.location()) != null)) {
            throw new OffloadException(
                    ErrorCode.INVALID_ARGUMENT, "backend " + jar.name() + " is already installed; uninstall it first");
        }
        Bundle bundle;
        try {
            bundle = context.installBundle(jar.location(), new ByteArrayInputStream(jar.bytes()));
        } catch (BundleException | IllegalStateException e) {
            throw failure("could not install backend " + jar.name(), e);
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
            change("uninstall backend " + name, bundle::uninstall);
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
        change("start backend " + name, bundle::start);
        Backoff wait = new Backoff();
        BackendInfo info = describe(name, bundle);
        while (info.state() == State.DETACHED
                && startFailure(name).isEmpty()
                && wait.waitedNanos() < ACTIVATION_TIME.toNanos()) {
            wait.pause();
            info = describe(name, bundle);
        }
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
        change("stop backend " + name + " cleanly", bundle::stop);
    }

    private BackendInfo describe(String name, Bundle bundle) {
        String version = bundle.getVersion().toString();
        for (AttachedBackend backend : runtime.backends()) {
            if (backend.name().equals(name)) {
                List<String> devices =
                        backend.slots().stream().map(DeviceSlot::id).toList();
                return devices.isEmpty()
                        ? new BackendInfo(
                                name,
                                version,
                                State.UNAVAILABLE,
                                devices,
                                backend.unavailable().orElse("no device"))
                        : new BackendInfo(name, version, State.ACTIVE, devices, backend.notes());
            }
        }
        Optional<String> failure = startFailure(name);
        if (bundle.getState() == Bundle.ACTIVE) {
            return new BackendInfo(
                    name, version, State.DETACHED, List.of(), failure.orElse("its memory manager is not active"));
        }
        return new BackendInfo(
                name, version, failure.isPresent() ? State.FAILED : State.STOPPED, List.of(), failure.orElse(""));
    }

    /** The reason, if the last thing that happened to a backend was a failed start, whoever asked for it. */
    private static Optional<String> startFailure(String name) {
        return LifecycleLog.since(0).reversed().stream()
                .filter(entry -> entry.backend().equals(name) && entry.step() != Step.PLUGIN_REGISTERED)
                .findFirst()
                .filter(entry -> entry.step() == Step.START_FAILED)
                .map(LifecycleLog.Entry::detail);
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
        for (Bundle bundle : withContext(context::getBundles)) {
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

    private <T> T withContext(Supplier<T> question) {
        runtime.checkRunning();
        try {
            return question.get();
        } catch (IllegalStateException e) {
            throw failure("the runtime's bundle has stopped", e);
        }
    }

    private interface Change {
        void run() throws BundleException;
    }

    private void change(String what, Change change) {
        // Felix gives up on its locks when the thread is interrupted, which could leave a change half made.
        boolean interrupted = Thread.interrupted();
        try {
            change.run();
        } catch (BundleException | IllegalStateException e) {
            throw failure("could not " + what, e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private OffloadException failure(String what, Exception thrown) {
        runtime.checkRunning();
        Throwable cause = Objects.requireNonNullElse(thrown.getCause(), thrown);
        String reason = Failures.describe(cause)
                .replaceAll("(?s) Unresolved requirements:.*", "")
                .replace('\n', ' ');
        return new OffloadException(ErrorCode.BACKEND_FAILURE, what + ": " + reason, cause);
    }
}
