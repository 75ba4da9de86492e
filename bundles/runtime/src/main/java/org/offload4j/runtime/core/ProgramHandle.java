package org.offload4j.runtime.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.offload4j.Capability;
import org.offload4j.DeviceBuffer;
import org.offload4j.ErrorCode;
import org.offload4j.Kernel;
import org.offload4j.MemoryKind;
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
    private final byte[] image;
    private final boolean usesVendorHeap;
    private final Map<String, KernelSymbol> kernelSymbols;
    private final Map<String, GlobalSymbol> globalSymbols;
    private final Map<String, KernelHandle> kernels = new HashMap<>();
    private final Map<String, GlobalVariable> globals = new HashMap<>();

    /** Null once it is released, and between two drivers. */
    private @Nullable DriverProgram program;

    ProgramHandle(DeviceHandle device, String file, Image image, DriverProgram program) {
        this.device = device;
        this.file = file;
        this.program = program;
        this.image = image.bytes();
        usesVendorHeap = image.marks().contains(Image.Mark.VENDOR_HEAP);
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
        return device.slot.tracer.call(this, "kernel", name).get(() -> findKernel(name));
    }

    private Kernel findKernel(String name) {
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
        return device.slot
                .tracer
                .call(this, "global", name, arrayType)
                .get(() -> findGlobal(name).as(arrayType));
    }

    private DeviceBuffer<byte[]> findGlobal(String name) {
        device.slot.require(Capability.GLOBALS, "globals");
        GlobalSymbol symbol = globalSymbols.get(name);
        if (symbol == null) {
            throw Errors.notFound("global " + name + " in " + file, "globals", globalSymbols.keySet());
        }
        GlobalVariable variable = device.slot.call(driver -> lookUp(loaded ->
                globals.computeIfAbsent(name, absent -> new GlobalVariable(this, symbol, loaded.global(name)))));
        return BufferHandle.global(device, variable);
    }

    private synchronized <T> T lookUp(Function<DriverProgram, T> question) {
        if (isClosed()) {
            throw closedException();
        }
        return question.apply(requireNonNull(program));
    }

    OffloadException closedException() {
        return device.slot.closed("the program " + file, isRevoked());
    }

    @Override
    public void close() {
        device.slot.tracer.call(this, "close").run(this::discard);
    }

    void discard() {
        if (!markClosed()) {
            return;
        }
        device.forget(this);
        device.slot.cleanUp(() -> {
            retire();
            device.slot.backend.sweeper.sweep();
        });
    }

    @Override
    int padding() {
        return 16;
    }

    @Override
    synchronized void release() {
        device.slot.programs.remove(this);
        try {
            vacate();
        } finally {
            if (usesHeap) {
                device.slot.heap.removeUser();
            }
        }
    }

    /** Gives the driver's program back, if there is one. */
    synchronized void vacate() {
        DriverProgram released = program;
        program = null;
        kernels.values().forEach(KernelHandle::unbind);
        if (released != null) {
            device.slot.dispose(released::unload);
        }
    }

    /** Loads the image again, with another driver. */
    synchronized void rebind() {
        DriverProgram loaded = device.slot.load(image, usesVendorHeap);
        program = loaded;
        kernels.values().forEach(kernel -> kernel.rebind(loaded));
        globals.forEach((name, variable) -> variable.moveTo(loaded.global(name)));
    }

    /** The variables that a reload has to copy. */
    Stream<Region> regions() {
        boolean reachable = device.info().capabilities().contains(Capability.GLOBALS);
        return globalSymbols.values().stream()
                .filter(symbol -> reachable && !symbol.readOnly() && !symbol.relocated())
                .map(symbol -> new Region(MemoryKind.DEVICE, symbol.bytes(), () -> addressOf(symbol)));
    }

    private synchronized long addressOf(GlobalSymbol symbol) {
        return requireNonNull(program).global(symbol.name());
    }

    synchronized List<Obstacle> obstacles() {
        List<Obstacle> found = new ArrayList<>();
        if (isClosed()) {
            return found;
        }
        if (usesVendorHeap && hasBeenUsed()) {
            found.add(new Obstacle(
                    device.owner(),
                    device.id(),
                    "the program " + file,
                    device.slot.heap.stats().settings().bytes(),
                    "it has used the driver's own heap",
                    () -> {
                        markRevoked();
                        discard();
                    }));
        }
        // Neither the old address in it, nor losing what a kernel has written beside that, would be right.
        globalSymbols.values().stream()
                .filter(symbol -> symbol.relocated() && !symbol.readOnly())
                .forEach(symbol -> found.add(new Obstacle(
                        device.owner(),
                        device.id(),
                        "the content of " + symbol.name(),
                        symbol.bytes(),
                        "its initialiser holds an address",
                        () -> {})));
        globals.values().stream()
                .filter(GlobalVariable::isKeptInPlace)
                .forEach(variable -> found.add(new Obstacle(
                        device.owner(),
                        device.id(),
                        "the variable " + variable.symbol.name(),
                        variable.symbol.bytes(),
                        "its address was handed out, or its owner keeps it in place",
                        () -> revoke(variable))));
        return found;
    }

    /** Only its views go. The variable keeps its content, and can be asked for again. */
    private synchronized void revoke(GlobalVariable variable) {
        variable.revoke();
        globals.remove(variable.symbol.name());
    }

    @Override
    public String toString() {
        return file + " on " + device.id();
    }
}
