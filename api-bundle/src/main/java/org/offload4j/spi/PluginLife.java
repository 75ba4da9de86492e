package org.offload4j.spi;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.offload4j.internal.Failures;
import org.offload4j.internal.Lease;
import org.offload4j.internal.LifecycleLog;
import org.offload4j.internal.LifecycleLog.Step;

/**
 * Counts a plugin's leases and ends the plugin when the last one is given back.
 *
 * <p>Declarative Services normally deactivates the memory manager before the activator stops, but gives up waiting
 * after five seconds. The count makes the order hold even then: whichever of the two finishes last does the deinit.
 */
final class PluginLife {
    private final Plugin plugin;
    private final List<DeviceDriver> initialised = new ArrayList<>();
    private final Set<MemoryManager> managers = ConcurrentHashMap.newKeySet();
    private final Object deviceLock = new Object();

    // Set by start, before the plugin is shared.
    private String name = "";
    private List<DeviceDriver> devices = List.of();
    private @Nullable String unavailable;
    private String notes = "";

    private int leases;
    private boolean stopping;
    private boolean stopped;
    private Failures failures = new Failures();

    PluginLife(Plugin plugin) {
        this.plugin = plugin;
    }

    /** Initialises the plugin and returns the activator's lease. */
    Lease start(String backendName) {
        name = backendName;
        try {
            devices = List.copyOf(plugin.init());
            notes = plugin.notes();
            LifecycleLog.add(name, Step.PLUGIN_INITIALISED, "");
        } catch (BackendUnavailableException e) {
            unavailable = String.valueOf(e.getMessage());
            LifecycleLog.add(name, Step.PLUGIN_UNAVAILABLE, unavailable);
        }
        return newLease();
    }

    /** Gives a memory manager a lease, unless the activator has begun to stop. */
    synchronized Lease admit(MemoryManager manager) {
        if (stopping || leases == 0) {
            throw new IllegalStateException("backend " + name + " is not running");
        }
        // The earlier one's teardown would destroy what the device's queues share.
        if (leases > 1) {
            String reason = "work from before the runtime's restart has not ended";
            LifecycleLog.add(name, Step.START_FAILED, reason);
            throw new IllegalStateException(reason);
        }
        managers.add(manager);
        return newLease();
    }

    void dismiss(MemoryManager manager) {
        managers.remove(manager);
    }

    /** Admits no one else, and returns the managers that have not begun to deactivate. */
    synchronized List<MemoryManager> beginStop() {
        stopping = true;
        return List.copyOf(managers);
    }

    /** Hands the activator the failures so far. Later ones have no caller to go to, and are logged. */
    synchronized Failures endStop() {
        stopped = true;
        Failures gathered = failures;
        failures = new Failures();
        return gathered;
    }

    synchronized boolean isLeased() {
        return leases > 0;
    }

    private synchronized Lease newLease() {
        leases++;
        return new PluginLease(this);
    }

    void release(Failures teardown) {
        report(teardown);
        synchronized (this) {
            if (--leases > 0) {
                return;
            }
        }
        Failures deinit = new Failures();
        synchronized (deviceLock) {
            for (DeviceDriver device : initialised.reversed()) {
                String id = name + ":" + devices.indexOf(device);
                deinit.attempt("deinitialise " + id, device::deinit);
                LifecycleLog.add(name, Step.DEVICE_DEINITIALISED, id);
            }
        }
        if (unavailable == null) {
            deinit.attempt("deinitialise the plugin", plugin::deinit);
            LifecycleLog.add(name, Step.PLUGIN_DEINITIALISED, "");
        }
        report(deinit);
    }

    private void report(Failures more) {
        if (more.isEmpty()) {
            return;
        }
        LifecycleLog.add(name, Step.TEARDOWN_FAILED, more.toString());
        synchronized (this) {
            if (!stopped) {
                failures.addAll(more);
                return;
            }
        }
        System.getLogger("org.offload4j").log(System.Logger.Level.ERROR, "backend " + name + ": " + more);
    }

    void initialise(DeviceDriver device) {
        synchronized (deviceLock) {
            if (!initialised.contains(device)) {
                device.init();
                initialised.add(device);
                LifecycleLog.add(name, Step.DEVICE_INITIALISED, name + ":" + devices.indexOf(device));
            }
        }
    }

    String name() {
        return name;
    }

    List<DeviceDriver> devices() {
        return devices;
    }

    String notes() {
        return notes;
    }

    Optional<String> unavailable() {
        return Optional.ofNullable(unavailable);
    }
}
