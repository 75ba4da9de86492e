package org.offload4j.internal;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.offload4j.DeviceInfo;
import org.offload4j.spi.CodeFormat;
import org.offload4j.spi.DeviceDriver;
import org.osgi.annotation.versioning.ProviderType;

/** The right to call a plugin's devices, which keeps the plugin initialised. */
@ProviderType
public interface Lease {
    /** The backend's name. */
    String backend();

    /** The plugin's devices, by ordinal. */
    List<DeviceDriver> devices();

    /** Why the plugin has no devices, if it said. */
    Optional<String> unavailable();

    /** The plugin's notes. */
    String notes();

    /** The formats of code that the plugin states, even if it has no devices. */
    List<CodeFormat> codeFormats();

    /** Asks the plugin for the rank of one of its devices. */
    OptionalInt rank(DeviceInfo device);

    /** Initialises one of the devices, unless that has been done. Blocks while the driver does so. */
    void initialise(DeviceDriver device);

    /**
     * Gives the lease back, and forgets the plugin. If it was the last, this blocks to deinitialise the plugin. Further
     * calls do nothing.
     *
     * @param teardown what failed while the holder cleaned up, to be reported when the backend stops
     */
    void release(Failures teardown);
}
