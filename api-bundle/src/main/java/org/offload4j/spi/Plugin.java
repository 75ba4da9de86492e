package org.offload4j.spi;

import java.util.List;
import java.util.OptionalInt;
import org.offload4j.DeviceInfo;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A backend's driver, from its initialisation to its end. Each start of the bundle makes a new one.
 *
 * <p>A plugin lives as long as someone holds a lease on it. The last lease out deinitialises the devices that
 * were used and then the plugin, exactly once, so neither needs to guard against a late call.
 */
@ConsumerType
public abstract class Plugin {
    @SuppressWarnings("this-escape") // It is only stored.
    final PluginLife life = new PluginLife(this);

    /** Makes a plugin, which must not touch its driver yet. */
    protected Plugin() {}

    /**
     * Initialises the driver and lists its devices. If this throws, it must have undone its own work, for
     * {@link #deinit} will not be called.
     *
     * @throws BackendUnavailableException if the machine has no driver or no device, which is not a failure
     */
    protected abstract List<DeviceDriver> init() throws BackendUnavailableException;

    /**
     * What users should know beyond the list of devices, such as why one is left out. It is called once, after
     * {@link #init}. If it throws, the backend fails to start, and {@link #deinit} is called.
     */
    protected String notes() {
        return "";
    }

    /**
     * The formats of code that this backend adds, at most one for each architecture. A device whose architecture has none
     * gets the runtime's own format for it. Asked once, before {@link #init}, so that a machine with no driver can still
     * build images.
     */
    protected List<CodeFormat> codeFormats() {
        return List.of();
    }

    /**
     * How much one of the devices is preferred as the default device: the highest rank wins. The host has 1 and a GPU
     * through OpenCL has 2. If none is stated, a CPU has 0 and any other device 3. Asked after {@link #init}.
     */
    protected OptionalInt rank(DeviceInfo device) {
        return OptionalInt.empty();
    }

    /** Shuts the driver down. Every device that was initialised has been deinitialised. */
    protected abstract void deinit();
}
