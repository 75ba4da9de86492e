package org.offload4j.runtime.kernel;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.offload4j.Capability;
import org.offload4j.ErrorCode;
import org.offload4j.MemoryKind;
import org.offload4j.OffloadException;
import org.offload4j.runtime.buffer.Region;
import org.offload4j.runtime.concurrent.LockRank;
import org.offload4j.runtime.device.DeviceAccess;
import org.offload4j.runtime.device.Errors;
import org.offload4j.runtime.device.Obstacle;
import org.offload4j.runtime.device.Owner;
import org.offload4j.runtime.image.GlobalSymbol;
import org.offload4j.runtime.image.Image;
import org.offload4j.runtime.image.KernelSymbol;
import org.offload4j.runtime.queue.Resource;
import org.offload4j.runtime.queue.Sweeper;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.DriverProgram;

/** An image on a device. Its monitor keeps calls on the driver's program from overlapping. */
public final class LoadedProgram extends Resource {
    /** What a device's programs share. A program is in the registry for as long as the driver may have it. */
    record Context(
            DeviceAccess device,
            Sweeper sweeper,
            DeviceHeap heap,
            Set<LoadedProgram> registry,
            Consumer<Supplier<String>> advice) {}

    final Owner owner;
    final boolean usesHeap;
    final boolean mayFault;
    private final Context context;
    private final DeviceAccess device;
    private final String file;
    private final boolean usesVendorHeap;
    private volatile Image image;

    @GuardedBy("this")
    private final Map<String, LoadedKernel> kernels = new HashMap<>();

    @GuardedBy("this")
    private final Map<String, GlobalVariable> globals = new HashMap<>();

    /** Null before it is loaded, between two drivers, and once it is released. */
    @GuardedBy("this")
    private @Nullable DriverProgram program;

    private volatile boolean holdsHeap;

    /** Weak, so that a program keeps no stopped bundle's classes alive. */
    private volatile WeakReference<@Nullable ClassLoader> exceptionLoader = new WeakReference<>(null);

    LoadedProgram(Context context, Owner owner, String file, Image image) {
        this.context = context;
        this.owner = owner;
        this.file = file;
        this.image = image;
        device = context.device();
        usesVendorHeap = image.marks().contains(Image.Mark.VENDOR_HEAP);
        usesHeap = image.marks().contains(Image.Mark.USES_HEAP);
        mayFault = usesHeap
                || image.marks().contains(Image.Mark.MAY_FAULT)
                || (image.marks().contains(Image.Mark.MAY_ASSERT)
                        && device.settings().assertions());
    }

    /** Outside the gate, because the heap's first user blocks to prepare it. */
    void joinHeap() {
        if (usesHeap) {
            device.require(Capability.HEAP, "a device heap");
            context.heap().addUser();
            holdsHeap = true;
        }
    }

    /** Inside the gate. A failure is undone before leaving it, or a reload would try to load the image again. */
    synchronized void load() {
        try {
            context.registry().add(this);
            DriverProgram loaded = bind();
            image = image.withKernelsFrom(() -> device.call(_ -> loaded.builtKernels()));
        } catch (Throwable e) {
            try {
                tryRelease();
            } catch (OffloadException second) {
                context.sweeper().noteFailure(second);
            }
            throw e;
        }
    }

    @GuardedBy("this")
    private DriverProgram bind() {
        assert LockRank.PROGRAM.allows(this);
        long stackBytes = device.settings().stackBytes();
        if (stackBytes > 0) {
            device.run(driver -> driver.sizeStack(stackBytes));
        }
        if (usesVendorHeap) {
            long heapBytes = context.heap().settings().bytes();
            device.run(driver -> driver.sizeVendorHeap(heapBytes));
        }
        program = device.call(driver -> driver.load(image.bytes()));
        return program;
    }

    @Override
    public DeviceAccess device() {
        return device;
    }

    /** For kernels in Java: where to find the classes of what they throw. */
    public void findExceptionsIn(@Nullable ClassLoader loader) {
        exceptionLoader = new WeakReference<>(loader);
    }

    @Nullable
    ClassLoader exceptionLoader() {
        return exceptionLoader.get();
    }

    public List<String> kernelNames() {
        return List.copyOf(image.kernels().keySet());
    }

    public LoadedKernel kernel(String name) {
        KernelSymbol symbol = image.kernels().get(name);
        if (symbol == null) {
            throw Errors.notFound(
                    "kernel " + name + " in " + file, "kernels", image.kernels().keySet());
        }
        if (symbol.obstacle().isPresent()) {
            throw new OffloadException(
                    ErrorCode.UNSUPPORTED,
                    "kernel " + name + " cannot be launched: "
                            + symbol.obstacle().get());
        }
        return device.insideGate(() -> findKernel(symbol));
    }

    private synchronized LoadedKernel findKernel(KernelSymbol symbol) {
        DriverProgram loaded = loadedIfOpen();
        return kernels.computeIfAbsent(symbol.name(), _ -> new LoadedKernel(this, symbol, loaded, context.advice()));
    }

    /** What the driver wrote, if it built the program from source. */
    public String buildLog() {
        return device.insideGate(this::readBuildLog);
    }

    private synchronized String readBuildLog() {
        DriverProgram loaded = loadedIfOpen();
        return device.call(_ -> loaded.buildLog());
    }

    public GlobalVariable global(String name) {
        device.require(Capability.GLOBALS, "globals");
        GlobalSymbol symbol = image.globals().get(name);
        if (symbol == null) {
            throw Errors.notFound(
                    "global " + name + " in " + file, "globals", image.globals().keySet());
        }
        return device.insideGate(() -> findGlobal(symbol));
    }

    private synchronized GlobalVariable findGlobal(GlobalSymbol symbol) {
        loadedIfOpen();
        return globals.computeIfAbsent(symbol.name(), _ -> new GlobalVariable(device, this, symbol, addressOf(symbol)));
    }

    @GuardedBy("this")
    private DriverProgram loadedIfOpen() {
        assert LockRank.PROGRAM.allows(this);
        if (isClosed()) {
            throw closedException();
        }
        return requireNonNull(program);
    }

    private synchronized long addressOf(GlobalSymbol symbol) {
        DriverProgram loaded = requireNonNull(program);
        return device.callLong(_ -> loaded.global(symbol.name()));
    }

    OffloadException closedException() {
        return device.closed("the program " + file, isRevoked());
    }

    /** Unloads it, now or when the work that uses it has ended. */
    public void close() {
        if (markClosed()) {
            context.sweeper().run(this);
            context.sweeper().trySweep();
        }
    }

    public void closeQuietly() {
        if (markClosed()) {
            context.sweeper().runQuietly(this);
        }
    }

    @Override
    protected int padding() {
        return 16;
    }

    @Override
    protected synchronized boolean tryRelease() {
        try {
            unbind();
        } finally {
            if (program == null) {
                context.registry().remove(this);
                if (holdsHeap) {
                    holdsHeap = false;
                    context.heap().removeUser();
                }
            }
        }
        return true;
    }

    /** Gives the driver's program back, if there is one. */
    synchronized void unbind() {
        assert LockRank.PROGRAM.allows(this);
        DriverProgram loaded = program;
        if (loaded != null) {
            kernels.values().forEach(LoadedKernel::unbind);
            Consumer<DeviceDriver> unload = _ -> loaded.unload();
            program = null;
            device.release(unload);
        }
    }

    /** Loads the image again, with another driver. */
    synchronized void rebind() {
        DriverProgram loaded = bind();
        kernels.values().forEach(kernel -> kernel.bindTo(loaded));
        globals.values().forEach(variable -> variable.moveTo(addressOf(variable.symbol())));
    }

    /** The variables that a reload has to copy. */
    Stream<Region> regions() {
        boolean reachable = device.info().capabilities().contains(Capability.GLOBALS);
        return image.globals().values().stream()
                .filter(symbol -> reachable && !symbol.readOnly() && !symbol.relocated())
                .map(symbol -> new Region(MemoryKind.DEVICE, symbol.bytes(), () -> addressOf(symbol)));
    }

    synchronized List<Obstacle> obstacles() {
        assert LockRank.PROGRAM.allows(this);
        List<Obstacle> found = new ArrayList<>();
        if (isClosed()) {
            return found;
        }
        if (usesVendorHeap && hasBeenUsed()) {
            long bytes = context.heap().settings().bytes();
            found.add(obstacle("the program " + file, bytes, "it has used the driver's own heap", () -> {
                markRevoked();
                close();
            }));
        }
        // A copy would hold a stale address, and the image's initial value would lose what kernels have written.
        image.globals().values().stream()
                .filter(symbol -> symbol.relocated() && !symbol.readOnly())
                .forEach(symbol -> found.add(obstacle(
                        "the content of " + symbol.name(),
                        symbol.bytes(),
                        "its initialiser holds an address",
                        () -> {})));
        globals.values().stream()
                .filter(GlobalVariable::isKeptInPlace)
                .forEach(variable -> found.add(obstacle(
                        "the variable " + variable.symbol().name(),
                        variable.symbol().bytes(),
                        "its address was handed out, or its owner keeps it in place",
                        () -> revoke(variable))));
        return found;
    }

    private Obstacle obstacle(String what, long bytes, String reason, Runnable revoke) {
        return new Obstacle(owner.toString(), device.id(), what, bytes, reason, revoke);
    }

    /** Only its views go. The variable keeps its content, and can be asked for again. */
    private synchronized void revoke(GlobalVariable variable) {
        variable.revoke();
        globals.remove(variable.symbol().name());
    }

    @Override
    public String toString() {
        return file + " on " + device.id();
    }
}
