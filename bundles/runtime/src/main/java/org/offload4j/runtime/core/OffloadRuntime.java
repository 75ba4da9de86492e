package org.offload4j.runtime.core;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.offload4j.Backends;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.internal.Lease;
import org.offload4j.runtime.compile.KernelCompiler;
import org.offload4j.runtime.config.Settings;
import org.offload4j.runtime.trace.Tracer;

/** The backends that are attached, from one start of the runtime to its shutdown. */
public final class OffloadRuntime {
    private final KernelCompiler compiler;
    private final Tracer tracer = new Tracer();
    private volatile Settings settings;

    private final Map<String, AttachedBackend> attached = new TreeMap<>();
    private final Set<AttachedBackend> quarantined = ConcurrentHashMap.newKeySet();
    private volatile boolean shutDown;

    public OffloadRuntime(KernelCompiler compiler, Settings settings) {
        this.settings = settings;
        this.compiler = compiler;
        tracer.logCalls(settings.trace());
    }

    /** Makes a backend for a plugin, or gives the plugin to the reload that waits for it. */
    public synchronized AttachedBackend attach(Lease lease) {
        checkRunning();
        AttachedBackend present = attached.get(lease.backend());
        if (present != null) {
            if (present.reload().map(reload -> reload.takeNewDriver(lease)).orElse(false)) {
                return present;
            }
            throw Errors.invalid("another bundle already provides a backend named " + lease.backend());
        }
        AttachedBackend backend = new AttachedBackend(this, lease);
        attached.put(backend.name(), backend);
        return backend;
    }

    /** Takes other settings. No open buffer is affected. */
    public void configure(Settings next) {
        settings = next;
        tracer.logCalls(next.trace());
        backends().forEach(backend -> backend.slots().forEach(slot -> slot.memory.followThreshold()));
    }

    public Tracer tracer() {
        return tracer;
    }

    /** Makes an owner. */
    public Scope newScope(String owner, Backends backends) {
        return new Scope(this, backends, owner, null);
    }

    /** Refuses new backends and new work on scopes. The caller detaches the backends that are left. */
    public synchronized void shutDown() {
        shutDown = true;
    }

    public void checkRunning() {
        if (shutDown) {
            throw new OffloadException(ErrorCode.UNINITIALISED, "the runtime is uninitialised: it has been shut down");
        }
    }

    public synchronized List<AttachedBackend> backends() {
        return List.copyOf(attached.values());
    }

    /** The backends that have stopped and still wait for their work. */
    public List<AttachedBackend> quarantined() {
        return List.copyOf(quarantined);
    }

    synchronized void unlist(AttachedBackend backend) {
        attached.remove(backend.name(), backend);
    }

    void enterQuarantine(AttachedBackend backend) {
        quarantined.add(backend);
    }

    void leaveQuarantine(AttachedBackend backend) {
        quarantined.remove(backend);
    }

    boolean isShutDown() {
        return shutDown;
    }

    KernelCompiler compiler() {
        return compiler;
    }

    public Settings settings() {
        return settings;
    }
}
