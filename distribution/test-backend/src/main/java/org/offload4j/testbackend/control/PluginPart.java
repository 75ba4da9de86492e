package org.offload4j.testbackend.control;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import org.offload4j.MemoryKind;
import org.offload4j.spi.DeviceDriver;

/** One life of the plugin. Only the bundle and the runtime refer to it, so it keeps no class loader alive. */
final class PluginPart {
    private static final String NAME = "test";

    final List<DevicePart> devices = new ArrayList<>();

    private final String version;
    private boolean ended;

    PluginPart(String version) {
        this.version = version;
    }

    @SuppressWarnings("unchecked")
    List<DeviceDriver> init(Callable<List<DeviceDriver>> real) throws Exception {
        Call call = arrive("Plugin.init", NAME, new Object[0], last -> wrap(real.call()));
        return (List<DeviceDriver>) requireNonNull(call.proceed());
    }

    private synchronized List<DeviceDriver> wrap(List<DeviceDriver> real) {
        real.forEach(device -> devices.add(new DevicePart(this, NAME + ":" + devices.size(), device)));
        return devices.stream().map(device -> device.as(DeviceDriver.class)).toList();
    }

    void deinit() {
        Call call = arrive("Plugin.deinit", NAME, new Object[0], last -> null);
        synchronized (this) {
            checkAlive(call.name(), NAME);
            ended = true;
            for (DevicePart device : devices) {
                if (device.isInitialised()) {
                    report(call.name(), NAME, device.target + " is still initialised");
                }
            }
        }
        try {
            call.proceed();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    /** Records a call, and makes it ready to go through the interceptors to the backend. */
    Call arrive(String name, String target, Object[] arguments, Interceptor backend) {
        List<Object> plain =
                Arrays.stream(arguments).filter(PluginPart::isPlain).toList();
        List<Interceptor> chain = new ArrayList<>(TestDriver.arrive(new RecordedCall(name, target, version, plain)));
        chain.add(backend);
        return new Call(name, target, arguments, chain);
    }

    private static boolean isPlain(Object value) {
        return value instanceof Number
                || value instanceof Boolean
                || value instanceof String
                || value instanceof MemoryKind;
    }

    void checkAlive(String call, String target) {
        if (ended) {
            throw violation(call, target, "the plugin has been deinitialised");
        }
    }

    void report(String call, String target, String problem) {
        TestDriver.addViolation(call + " on " + target + ": " + problem);
    }

    IllegalStateException violation(String call, String target, String problem) {
        report(call, target, problem);
        return new IllegalStateException("violation in " + call + ": " + problem);
    }
}
