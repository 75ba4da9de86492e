package org.offload4j.opencl;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.Parameter;
import org.offload4j.spi.ArgumentLayout;
import org.offload4j.spi.BuiltKernel;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverProgram;
import org.offload4j.spi.Releases;

/** A program, which the driver builds from source. */
final class OpenClProgram implements DriverProgram {
    /** The first line of a source that uses the block-wide operations. */
    private static final String NEEDS_SLOTS = "#define OFFLOAD__NEEDS_SLOTS\n";

    private final OpenClDevice device;
    private final OpenCl cl;
    private final long handle;
    private final Map<String, OpenClKernel> kernels = new TreeMap<>();

    private OpenClProgram(OpenClDevice device, long handle) {
        this.device = device;
        this.handle = handle;
        cl = device.cl;
    }

    private static OpenClProgram create(OpenClDevice device, byte[] source) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocate(source.length + 1L).copyFrom(MemorySegment.ofArray(source));
            return new OpenClProgram(
                    device,
                    device.cl.create(
                            ClFunction.clCreateProgramWithSource,
                            device.context(),
                            1,
                            arena.allocateFrom(JAVA_LONG, text.address()).address(),
                            0));
        }
    }

    static OpenClProgram build(OpenClDevice device, byte[] source) {
        OpenClProgram program = create(device, source);
        try {
            String text = new String(source, UTF_8);
            new Builder(device, text).build(program.handle);
            program.createKernels(text.startsWith(NEEDS_SLOTS), program.aliasesIn(text));
            return program;
        } catch (Throwable e) {
            program.unload();
            throw e;
        }
    }

    private List<String> symbols() {
        return List.of(cl.text(ClFunction.clGetProgramInfo, handle, Cl.CL_PROGRAM_KERNEL_NAMES)
                .split(";", -1));
    }

    /** If the probe does not compile, only the kernels that take one of its types by value are refused. */
    private Map<String, ValueType> aliasesIn(String source) {
        TypeProbe probe = new TypeProbe(symbols().stream()
                .filter(symbol -> !symbol.isEmpty() && KernelSignature.isPlain(symbol))
                .flatMap(this::writtenTypes));
        if (probe.isEmpty()) {
            return Map.of();
        }
        OpenClProgram second = create(device, (source + probe.kernels()).getBytes(UTF_8));
        try {
            new Builder(device, source).build(second.handle);
            return probe.read(second::requiredBlock);
        } catch (OffloadException e) {
            if (e.code() != ErrorCode.COMPILE_FAILED) {
                throw e;
            }
            System.getLogger("org.offload4j").log(System.Logger.Level.DEBUG, "type aliases stay unknown", e);
            return Map.of();
        } finally {
            second.unload();
        }
    }

    private Stream<String> writtenTypes(String symbol) {
        long kernel = create(symbol);
        try {
            return KernelSignature.writtenTypes(cl, kernel).toList().stream();
        } finally {
            cl.raw(ClFunction.clReleaseKernel, kernel);
        }
    }

    private void createKernels(boolean needsSlots, Map<String, ValueType> aliases) {
        for (String symbol : symbols()) {
            if (!symbol.isEmpty() && !symbol.startsWith(KernelSignature.TYPE_PREFIX)) {
                long kernel = create(symbol);
                try {
                    kernels.put(
                            symbol,
                            new OpenClKernel(
                                    device,
                                    kernel,
                                    new KernelSignature(cl, symbol, kernel, this::requiredBlock, aliases),
                                    needsSlots));
                } catch (Throwable e) {
                    cl.raw(ClFunction.clReleaseKernel, kernel);
                    throw e;
                }
            }
        }
    }

    private long requiredBlock(String symbol) {
        long kernel = create(symbol);
        try {
            return cl.number(
                    ClFunction.clGetKernelWorkGroupInfo,
                    kernel,
                    device.processor.handle(),
                    Cl.CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
        } finally {
            cl.raw(ClFunction.clReleaseKernel, kernel);
        }
    }

    private long create(String symbol) {
        try (Arena arena = Arena.ofConfined()) {
            return cl.create(
                    ClFunction.clCreateKernel,
                    handle,
                    arena.allocateFrom(symbol).address());
        }
    }

    @Override
    public List<BuiltKernel> builtKernels() {
        return kernels.values().stream()
                .map(kernel -> Builder.unlessLeftOut(kernel.signature.describe()))
                .toList();
    }

    @Override
    public String buildLog() {
        return cl.text(ClFunction.clGetProgramBuildInfo, handle, device.processor.handle(), Cl.CL_PROGRAM_BUILD_LOG);
    }

    @Override
    public DriverKernel kernel(String symbol, List<Parameter> parameters, ArgumentLayout layout) {
        return requireNonNull(kernels.get(symbol));
    }

    @Override
    public long global(String symbol) {
        throw new OffloadException(ErrorCode.UNSUPPORTED, "OpenCL has no globals");
    }

    @Override
    public void unload() {
        Releases releases = new Releases();
        kernels.values().forEach(kernel -> releases.attempt(() -> cl.call(ClFunction.clReleaseKernel, kernel.handle)));
        releases.attempt(() -> cl.call(ClFunction.clReleaseProgram, handle));
        releases.throwIfAny();
    }
}
