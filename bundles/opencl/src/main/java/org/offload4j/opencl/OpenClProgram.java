package org.offload4j.opencl;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.offload4j.DeviceInfo;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.Parameter;
import org.offload4j.spi.ArgumentLayout;
import org.offload4j.spi.BuiltKernel;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverProgram;
import org.offload4j.spi.NativeLibrary;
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

    static OpenClProgram build(OpenClDevice device, byte[] source) {
        OpenClProgram program;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocate(source.length + 1L).copyFrom(MemorySegment.ofArray(source));
            program = new OpenClProgram(
                    device,
                    device.cl.create(
                            ClFunction.clCreateProgramWithSource,
                            device.context(),
                            1,
                            arena.allocateFrom(JAVA_LONG, text.address()).address(),
                            0));
        }
        try {
            program.compile();
            program.createKernels(new String(source, UTF_8).startsWith(NEEDS_SLOTS));
            return program;
        } catch (Throwable e) {
            program.unload();
            throw e;
        }
    }

    private void compile() {
        String options = "-cl-kernel-arg-info"
                + (device.info().type() == DeviceInfo.Type.CPU ? " -D OFFLOAD__SLICED_LOOPS" : "");
        try (Arena arena = Arena.ofConfined()) {
            int status = NativeLibrary.guarded(() -> (int) cl.raw(
                    ClFunction.clBuildProgram,
                    handle,
                    0,
                    0,
                    arena.allocateFrom(options).address(),
                    0,
                    0));
            if (status == Cl.CL_BUILD_PROGRAM_FAILURE) {
                String log = cl.text(
                        ClFunction.clGetProgramBuildInfo, handle, device.processor.handle(), Cl.CL_PROGRAM_BUILD_LOG);
                String first = log.lines()
                        .filter(line -> line.contains("error"))
                        .findFirst()
                        .orElse("the driver gave no reason");
                throw new OffloadException(
                        ErrorCode.COMPILE_FAILED, ("the source did not compile: " + first + "\n" + log).strip());
            }
            OpenCl.check(ClFunction.clBuildProgram, status);
        }
    }

    private void createKernels(boolean needsSlots) {
        for (String symbol : cl.text(ClFunction.clGetProgramInfo, handle, Cl.CL_PROGRAM_KERNEL_NAMES)
                .split(";", -1)) {
            if (!symbol.isEmpty() && !symbol.startsWith(KernelSignature.TYPE_PREFIX)) {
                long kernel = create(symbol);
                try {
                    kernels.put(
                            symbol,
                            new OpenClKernel(
                                    device,
                                    kernel,
                                    new KernelSignature(cl, symbol, kernel, this::requiredBlock),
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
                .map(kernel -> kernel.signature.describe())
                .toList();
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
