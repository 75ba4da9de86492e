package org.offload4j.host;

import java.util.ArrayList;
import java.util.List;
import org.offload4j.DeviceInfo;
import org.offload4j.spi.BackendUnavailableException;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.Plugin;
import org.offload4j.spi.Setting;

/** Offers the machine's CPUs as one device, or as several that share them and have separate memory. */
public final class HostPlugin extends Plugin {
    private static final int MOST_DEVICES = 64;

    @Override
    protected List<DeviceDriver> init() throws BackendUnavailableException {
        int count = Setting.ofBackend("host", "devices")
                .map(setting -> setting.parse(HostPlugin::deviceCount))
                .orElse(1);
        DeviceInfo cpu = Machine.describe();
        List<DeviceDriver> devices = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            devices.add(new HostDevice(new DeviceInfo(
                    cpu.name(),
                    i == 0 ? cpu.identity() : cpu.identity() + "-" + i,
                    cpu.type(),
                    cpu.architecture(),
                    cpu.computeUnits(),
                    cpu.memoryBytes(),
                    cpu.capabilities())));
        }
        return devices;
    }

    private static int deviceCount(String text) {
        int count = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : 0;
        if (count < 1 || count > MOST_DEVICES) {
            throw new IllegalArgumentException("expected a number from 1 to " + MOST_DEVICES);
        }
        return count;
    }

    @Override
    protected void deinit() {
        // The devices hold all that there is to give back.
    }
}
