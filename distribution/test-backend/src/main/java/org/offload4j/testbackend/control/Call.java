package org.offload4j.testbackend.control;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An SPI call on its way through the interceptors. It holds backend objects, so do not keep it. */
public final class Call {
    private final String name;
    private final String target;
    private final Object[] arguments;
    private final List<Interceptor> remaining;

    Call(String name, String target, Object[] arguments, List<Interceptor> remaining) {
        this.name = name;
        this.target = target;
        this.arguments = arguments;
        this.remaining = remaining;
    }

    /** The type and method, such as {@code DeviceDriver.allocate}. */
    public String name() {
        return name;
    }

    /** The device's id, or {@code test} for the plugin. */
    public String target() {
        return target;
    }

    /** The arguments. Changes to this array are passed on. */
    public Object[] arguments() {
        return arguments;
    }

    /** Passes the call to the next interceptor or to the backend, and returns its result. */
    public @Nullable Object proceed() throws Exception {
        return remaining
                .getFirst()
                .intercept(new Call(name, target, arguments, remaining.subList(1, remaining.size())));
    }
}
