package org.offload4j.host;

import java.util.List;
import org.offload4j.spi.BackendUnavailableException;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.Plugin;

/** Offers the machine's CPUs as one device. */
public final class HostPlugin extends Plugin {
    @Override
    protected List<DeviceDriver> init() throws BackendUnavailableException {
        return List.of(new HostDevice(Machine.describe()));
    }

    @Override
    protected void deinit() {
        // The device holds all that there is to give back.
    }
}
