package org.offload4j.testbackend;

import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceInfo;
import org.offload4j.host.HostDevice;
import org.offload4j.host.Machine;
import org.offload4j.spi.BackendUnavailableException;
import org.offload4j.spi.CodeFormat;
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
    protected List<DeviceDriver> init() {
        Callable<List<DeviceDriver>> devices = () -> List.of(device(0), device(1));
        Map.Entry<List<DeviceDriver>, Runnable> started =
                control("startPlugin", methodType(Map.Entry.class, String.class, Callable.class), version, devices);
        deinit = started.getValue();
        return started.getKey();
    }

    @Override
    protected String notes() {
        return query("Plugin.notes", super.notes());
    }

    @Override
    protected List<CodeFormat> codeFormats() {
        return query("Plugin.codeFormats", super.codeFormats());
    }

    @Override
    protected OptionalInt rank(DeviceInfo device) {
        return query("Plugin.rank", super.rank(device));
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

    private <T> T query(String name, T answer) {
        return control(
                "queryPlugin",
                methodType(Object.class, String.class, String.class, Object.class),
                version,
                name,
                answer);
    }

    /** Passes on whatever the controller throws, even a checked exception, as code in another JVM language could. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private static <T, E extends Throwable> T control(String method, MethodType type, Object... arguments) throws E {
        try {
            return (T) MethodHandles.publicLookup()
                    .findStatic(controller(), method, type)
                    .invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw (E) e;
        }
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
