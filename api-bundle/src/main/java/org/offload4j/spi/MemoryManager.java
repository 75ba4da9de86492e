package org.offload4j.spi;

import org.jspecify.annotations.Nullable;
import org.offload4j.internal.Failures;
import org.offload4j.internal.Lease;
import org.offload4j.internal.LifecycleLog;
import org.offload4j.internal.LifecycleLog.Step;
import org.offload4j.internal.Registry;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * The base of a backend's memory-manager component. While it is active the runtime has pools and devices for the
 * plugin. Its references are static and mandatory, so Declarative Services deactivates it, and with that frees
 * everything, before the plugin or the runtime goes.
 *
 * <p>With any other scope than prototype, Felix would remember the bundle for as long as the runtime runs.
 *
 * {@snippet :
 * @Component(service = {})
 * public final class HostMemoryManager extends MemoryManager {
 *     @Activate
 *     public HostMemoryManager(
 *             @Reference HostPlugin plugin, @Reference(scope = ReferenceScope.PROTOTYPE) DeviceRegistry registry) {
 *         super(plugin, registry);
 *     }
 * }
 * }
 */
@ConsumerType
public abstract class MemoryManager {
    private final PluginLife life;
    private final DeviceRegistry registry;
    private Registry.@Nullable Attachment attachment;

    /** Acquires nothing: if a reference goes while a constructor runs, SCR never deactivates the component. */
    protected MemoryManager(Plugin plugin, DeviceRegistry registry) {
        this.life = plugin.life;
        this.registry = registry;
    }

    /** Attaches the plugin to the runtime. Declarative Services finds this method by its name. */
    protected final void activate() {
        Registry.Attachment attached = attach();
        try {
            attached.publish();
        } catch (RuntimeException | Error e) {
            deactivate();
            throw e;
        }
    }

    private synchronized Registry.Attachment attach() {
        Lease lease = life.admit(this);
        try {
            Registry.Attachment attached = ((Registry) registry).attach(lease);
            attachment = attached;
            LifecycleLog.add(life.name(), Step.MEMORY_MANAGER_ACTIVATED, "");
            return attached;
        } catch (RuntimeException | Error e) {
            life.dismiss(this);
            lease.release(new Failures());
            LifecycleLog.add(life.name(), Step.START_FAILED, Failures.describe(e));
            throw e;
        }
    }

    /** Detaches the plugin from the runtime. Declarative Services finds this method by its name. */
    protected final void deactivate() {
        Registry.Attachment attached;
        synchronized (this) {
            attached = attachment;
            attachment = null;
        }
        if (attached != null) {
            life.dismiss(this);
            LifecycleLog.add(life.name(), Step.MEMORY_MANAGER_DEACTIVATING, "");
            attached.detach();
        }
    }
}
