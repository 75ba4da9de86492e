package org.offload4j.runtime.handles;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.offload4j.Backends;
import org.offload4j.Device;
import org.offload4j.ErrorCode;
import org.offload4j.Images;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.Trace;
import org.offload4j.internal.Failures;
import org.offload4j.runtime.backend.AttachedBackend;
import org.offload4j.runtime.backend.DeviceSlot;
import org.offload4j.runtime.backend.OffloadRuntime;
import org.offload4j.runtime.compile.ImageTools;
import org.offload4j.runtime.concurrent.LockRank;
import org.offload4j.runtime.config.Option;
import org.offload4j.runtime.device.Errors;
import org.offload4j.runtime.device.Owner;

/** An owner, which has a handle of its own on each device that it has asked for. */
public final class Scope implements Offload {
    private final OffloadRuntime runtime;
    private final Backends backends;
    private final Owner name;
    private final @Nullable Scope parent;

    @GuardedBy("this")
    private final Set<Scope> children = new HashSet<>();

    @GuardedBy("this")
    private final Map<DeviceSlot, DeviceHandle> handles = new HashMap<>();

    /** A trace that its user has closed and dropped is forgotten. */
    @GuardedBy("this")
    private final Set<Trace> traces = Collections.newSetFromMap(new WeakHashMap<>());

    @GuardedBy("this")
    private long childrenMade;

    @GuardedBy("this")
    private boolean closed;

    public Scope(OffloadRuntime runtime, Backends backends, String owner) {
        this(runtime, backends, new Owner(owner), null);
    }

    private Scope(OffloadRuntime runtime, Backends backends, Owner name, @Nullable Scope parent) {
        this.runtime = runtime;
        this.backends = backends;
        this.name = name;
        this.parent = parent;
    }

    @Override
    public List<Device> devices() {
        runtime.restarts().await(_ -> true);
        return presentDevices();
    }

    private synchronized List<Device> presentDevices() {
        checkOpen();
        handles.keySet()
                .removeIf(slot ->
                        slot.access().gate().isRevoked() || slot.access().isRetired());
        List<Device> devices = new ArrayList<>();
        for (AttachedBackend backend : runtime.backends()) {
            for (DeviceSlot slot : backend.slots()) {
                devices.add(handles.computeIfAbsent(slot, _ -> new DeviceHandle(slot, runtime.compiler(), name)));
            }
        }
        return List.copyOf(devices);
    }

    @Override
    public Device device(String name) {
        String id = name.contains(":") ? name : name + ":0";
        runtime.restarts().await(backend -> id.startsWith(backend + ":"));
        List<Device> devices = presentDevices();
        return devices.stream()
                .filter(device -> device.id().equals(id))
                .findFirst()
                .orElseThrow(() -> Errors.notFound(
                        "device " + name + whyAbsent(id.substring(0, id.indexOf(':'))),
                        "devices",
                        devices.stream().map(Device::id).toList()));
    }

    private String whyAbsent(String backend) {
        return runtime.backends().stream()
                .filter(attached -> attached.name().equals(backend))
                .flatMap(attached -> attached.unavailable().stream())
                .map(reason -> " (" + reason + ")")
                .findFirst()
                .orElse("");
    }

    @Override
    public Device defaultDevice() {
        Optional<String> configured = runtime.settings().defaultDevice();
        if (configured.isPresent()) {
            try {
                return device(configured.get());
            } catch (OffloadException e) {
                throw new OffloadException(
                        e.code(), "the setting " + Option.DEFAULT_DEVICE.key() + " cannot be met: " + e.getMessage());
            }
        }
        return devices().stream()
                .min(Comparator.comparingInt(device -> -((DeviceHandle) device).slot.rank()))
                .orElseThrow(() -> new OffloadException(ErrorCode.NOT_FOUND, "no backend offers a device"));
    }

    @Override
    public synchronized Backends backends() {
        checkOpen();
        return backends;
    }

    @Override
    public synchronized Images images() {
        checkOpen();
        return new ImageTools(
                runtime.compiler(),
                () -> runtime.backends().stream()
                        .flatMap(backend -> backend.codeFormats().stream())
                        .toList());
    }

    @Override
    public synchronized Trace startTrace() {
        checkOpen();
        Trace trace = runtime.tracer().record();
        traces.add(trace);
        return trace;
    }

    @Override
    public Offload newScope() {
        return runtime.tracer().call(name, "newScope").get(this::newChild);
    }

    private synchronized Offload newChild() {
        checkOpen();
        Scope child = new Scope(runtime, backends, name.child(++childrenMade), this);
        children.add(child);
        return child;
    }

    @Override
    public void close() {
        runtime.tracer().call(name, "close").run(() -> close(new Reclaimed()));
    }

    /** Closes it, and notes what was still open. After an {@link OutOfMemoryError}, closing it or its parent again does what is left. */
    public void close(Reclaimed reclaimed) {
        // A list in place of recursion, since scopes can be nested deeper than the stack allows.
        List<Scope> all = new ArrayList<>(List.of(this));
        for (int i = 0; i < all.size(); i++) {
            all.addAll(all.get(i).markClosed());
        }
        Failures failures = new Failures();
        for (Scope scope : all.reversed()) {
            scope.closeOwn(failures, reclaimed);
        }
        if (!failures.isEmpty()) {
            failures.throwIfAny("closing " + name);
        }
    }

    /** Returns its children. */
    private synchronized List<Scope> markClosed() {
        closed = true;
        return List.copyOf(children);
    }

    private void closeOwn(Failures failures, Reclaimed reclaimed) {
        List<DeviceHandle> closingHandles;
        List<Trace> closingTraces;
        synchronized (this) {
            closingHandles = List.copyOf(handles.values());
            closingTraces = List.copyOf(traces);
        }
        closingHandles.forEach(handle -> handle.close(failures, reclaimed));
        closingTraces.forEach(Trace::close);
        synchronized (this) {
            handles.clear();
        }
        if (parent != null) {
            parent.forget(this);
        }
    }

    private synchronized void forget(Scope child) {
        children.remove(child);
    }

    @GuardedBy("this")
    private void checkOpen() {
        assert LockRank.SCOPE.allows(this);
        runtime.checkRunning();
        if (closed) {
            throw new OffloadException(ErrorCode.CLOSED, "this Offload is closed");
        }
    }

    @Override
    public String toString() {
        return name.toString();
    }
}
