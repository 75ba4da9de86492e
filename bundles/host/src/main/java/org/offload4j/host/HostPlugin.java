package org.offload4j.host;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.offload4j.DeviceInfo;
import org.offload4j.spi.BackendUnavailableException;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.Plugin;
import org.offload4j.spi.Setting;

/** Offers the machine's CPUs as one device, or as several that share them and have separate memory. */
public final class HostPlugin extends Plugin {
    private static final int MOST_DEVICES = 64;
    private static final int MOST_WORKERS = 100_000;

    @Override
    protected List<DeviceDriver> init() throws BackendUnavailableException {
        int count = number("devices", MOST_DEVICES).orElse(1);
        DeviceInfo cpu = Machine.describe();
        int workers = number("workers", MOST_WORKERS).orElse(HostDevice.defaultWorkers(cpu));
        List<DeviceDriver> devices = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            DeviceInfo info = new DeviceInfo(
                    cpu.name(),
                    i == 0 ? cpu.identity() : cpu.identity() + "-" + i,
                    cpu.type(),
                    cpu.architecture(),
                    cpu.computeUnits(),
                    cpu.memoryBytes(),
                    cpu.capabilities());
            devices.add(new HostDevice(info, workers, Thread::start));
        }
        return devices;
    }

    private static Optional<Integer> number(String name, int most) {
        return Setting.ofBackend("host", name).map(setting -> setting.parse(text -> count(text, most)));
    }

    private static int count(String text, int most) {
        int count = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : 0;
        if (count < 1 || count > most) {
            throw new IllegalArgumentException("expected a number from 1 to " + most);
        }
        return count;
    }

    /** The host comes after every accelerator, and before a CPU that another backend offers. */
    @Override
    protected OptionalInt rank(DeviceInfo device) {
        return OptionalInt.of(1);
    }

    @Override
    protected void deinit() {
        // The devices hold all that there is to give back.
    }
}
