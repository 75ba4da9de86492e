package org.offload4j.runtime.core;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.offload4j.Capability;
import org.offload4j.DeviceBuffer;
import org.offload4j.ErrorCode;
import org.offload4j.Kernel;
import org.offload4j.OffloadException;
import org.offload4j.Program;
import org.offload4j.runtime.image.GlobalSymbol;
import org.offload4j.runtime.image.Image;
import org.offload4j.runtime.image.KernelSymbol;
import org.offload4j.spi.DriverProgram;

/** A loaded image. Its monitor keeps look-ups apart from each other and from the unload. */
final class ProgramHandle extends Resource implements Program {
    final DeviceHandle device;

    final boolean usesHeap;
    final boolean mayFault;
    private final String file;
    private final Map<String, KernelSymbol> kernelSymbols;
    private final Map<String, GlobalSymbol> globalSymbols;
    private final Map<String, KernelHandle> kernels = new HashMap<>();
    private @Nullable DriverProgram program;

    ProgramHandle(DeviceHandle device, String file, Image image, DriverProgram program) {
        this.device = device;
        this.file = file;
        this.program = program;
        usesHeap = image.marks().contains(Image.Mark.USES_HEAP);
        mayFault = usesHeap
                || image.marks().contains(Image.Mark.MAY_FAULT)
                || (image.marks().contains(Image.Mark.MAY_ASSERT)
                        && device.slot.backend.runtime.settings().assertions());
        kernelSymbols = image.kernels();
        globalSymbols = image.globals();
    }

    @Override
    public List<String> kernelNames() {
        return List.copyOf(kernelSymbols.keySet());
    }

    @Override
    public Kernel kernel(String name) {
        KernelSymbol symbol = kernelSymbols.get(name);
        if (symbol == null) {
            throw Errors.notFound("kernel " + name + " in " + file, "kernels", kernelSymbols.keySet());
        }
        if (symbol.obstacle().isPresent()) {
            throw new OffloadException(
                    ErrorCode.UNSUPPORTED,
                    "kernel " + name + " cannot be launched: "
                            + symbol.obstacle().get());
        }
        return device.slot.call(driver -> lookUp(loaded -> kernels.computeIfAbsent(
                name,
                absent -> new KernelHandle(
                        this, symbol, loaded.kernel(symbol.symbol(), symbol.entryParameters(), symbol.layout())))));
    }

    @Override
    public <A> DeviceBuffer<A> global(String name, Class<A> arrayType) {
        device.slot.require(Capability.GLOBALS, "globals");
        GlobalSymbol symbol = globalSymbols.get(name);
        if (symbol == null) {
            throw Errors.notFound("global " + name + " in " + file, "globals", globalSymbols.keySet());
        }
        long address = device.slot.call(driver -> lookUp(loaded -> loaded.global(name)));
        return BufferHandle.global(device, this, symbol, address).as(arrayType);
    }

    private synchronized <T> T lookUp(Function<DriverProgram, T> question) {
        if (isClosed()) {
            throw closedException();
        }
        return question.apply(requireNonNull(program));
    }

    OffloadException closedException() {
        return device.slot.closed("the program " + file);
    }

    @Override
    public void close() {
        if (!markClosed()) {
            return;
        }
        device.forget(this);
        if (device.slot.tryEnter()) {
            try {
                retire();
                device.slot.backend.sweeper.sweep();
            } finally {
                device.slot.exit();
            }
        }
    }

    @Override
    int padding() {
        return 16;
    }

    @Override
    synchronized void release() {
        DriverProgram released = requireNonNull(program);
        program = null;
        kernels.values().forEach(KernelHandle::unbind);
        device.slot.programs.remove(this);
        try {
            device.slot.dispose(released::unload);
        } finally {
            if (usesHeap) {
                device.slot.heap.removeUser();
            }
        }
    }
}
