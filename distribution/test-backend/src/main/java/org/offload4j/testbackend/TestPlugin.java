package org.offload4j.testbackend;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceInfo;
import org.offload4j.host.HostDevice;
import org.offload4j.host.Machine;
import org.offload4j.spi.BackendUnavailableException;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.Plugin;
import org.offload4j.testbackend.control.TestDriver;

/** Offers two host devices, wrapped by the controller. */
public final class TestPlugin extends Plugin {
    private final String version;
    private @Nullable Runnable deinit;

    TestPlugin(String version) {
        this.version = version;
    }

    @Override
    @SuppressWarnings("unchecked")
    protected List<DeviceDriver> init() throws BackendUnavailableException {
        Callable<List<DeviceDriver>> devices = () -> List.of(device(0), device(1));
        try {
            var started =
                    (Map.Entry<List<DeviceDriver>, Runnable>) startPlugin().invoke(version, devices);
            deinit = started.getValue();
            return started.getKey();
        } catch (BackendUnavailableException | RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    protected void deinit() {
        requireNonNull(deinit).run();
    }

    private static DeviceDriver device(int ordinal) throws BackendUnavailableException {
        DeviceInfo cpu = Machine.describe();
        return new HostDevice(new DeviceInfo(
                "Test device",
                "test-" + ordinal,
                cpu.type(),
                cpu.architecture(),
                cpu.computeUnits(),
                cpu.memoryBytes(),
                cpu.capabilities()));
    }

    private static MethodHandle startPlugin() throws ReflectiveOperationException {
        MethodType type = MethodType.methodType(Map.Entry.class, String.class, Callable.class);
        return MethodHandles.publicLookup().findStatic(controller(), "startPlugin", type);
    }

    /** The class path's copy, which is the one that tests see, if it has this bundle's SPI. Otherwise its own. */
    private static Class<?> controller() {
        ClassLoader system = ClassLoader.getSystemClassLoader();
        try {
            return system.loadClass(DeviceDriver.class.getName()) == DeviceDriver.class
                    ? system.loadClass(TestDriver.class.getName())
                    : TestDriver.class;
        } catch (ClassNotFoundException e) {
            return TestDriver.class;
        }
    }
}
