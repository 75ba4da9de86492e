package org.offload4j.testbackend.control;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.offload4j.Capability;
import org.offload4j.Parameter;
import org.offload4j.spi.DriverKernel;

/** Checks a program's calls. */
final class ProgramPart extends Part {
    /** How far a global is taken to reach, since the driver is not told its size. */
    private static final long LARGEST_GLOBAL = 1L << 30;

    final DevicePart device;
    final Held held = new Held("a program");

    private long firstGlobal = Long.MAX_VALUE;

    ProgramPart(DevicePart device, Object real) {
        super(device.plugin, device.target, real);
        this.device = device;
    }

    /** Whether an address may be in one of this program's globals, and in no nearer program's. */
    boolean mayHold(long address) {
        return firstGlobal <= address
                && address - firstGlobal < LARGEST_GLOBAL
                && device.programs.stream()
                        .noneMatch(other -> firstGlobal < other.firstGlobal && other.firstGlobal <= address);
    }

    @Override
    void checkAlive(String call) {
        device.checkAlive(call);
        require(!held.released, call, "the program has been unloaded");
        held.offered |= call.equals("DriverProgram.unload");
    }

    @Override
    void admit(String call, Object[] arguments) {
        if (call.equals("DriverProgram.global")) {
            device.requireCapability(Capability.GLOBALS, call);
        } else if (call.equals("DriverProgram.unload")) {
            held.release(this, call);
            device.programs.remove(this);
        }
    }

    @Override
    @SuppressWarnings("unchecked")
    @Nullable
    Object passOn(Method method, Object[] arguments) throws Exception {
        if (method.getName().equals("unload")) {
            held.awaitRealWork();
            return super.passOn(method, arguments);
        }
        Object found = requireNonNull(super.passOn(method, arguments));
        if (found instanceof Long address) {
            synchronized (plugin) {
                firstGlobal = Math.min(firstGlobal, address);
            }
            return address;
        }
        return found instanceof DriverKernel
                ? new KernelPart(this, found, (List<Parameter>) arguments[1]).as(DriverKernel.class)
                : found;
    }
}
