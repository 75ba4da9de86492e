package org.offload4j.cuda;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.Parameter;
import org.offload4j.spi.ArgumentLayout;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverProgram;
import org.offload4j.spi.LaunchLimits;
import org.offload4j.spi.NativeLibrary;

/** A module. */
final class CudaProgram implements DriverProgram {
    private static final int LOG_BYTES = 16 << 10;
    private static final Set<Integer> BAD_IMAGE = Set.of(
            Cuda.CUDA_ERROR_INVALID_IMAGE,
            Cuda.CUDA_ERROR_NO_BINARY_FOR_GPU,
            Cuda.CUDA_ERROR_INVALID_PTX,
            Cuda.CUDA_ERROR_UNSUPPORTED_PTX_VERSION);

    /** A function of a module, with the places of its structures among its parameters. */
    record Kernel(long function, LaunchLimits limits, boolean mayPrint, List<Integer> structures)
            implements DriverKernel {
        @Override
        public boolean takesAggregates() {
            return true;
        }
    }

    private final BoundContext context;
    private final Gpu gpu;
    private final long module;
    private final boolean mayPrint;

    private CudaProgram(BoundContext context, Gpu gpu, long module, boolean mayPrint) {
        this.context = context;
        this.gpu = gpu;
        this.module = module;
        this.mayPrint = mayPrint;
    }

    static CudaProgram load(BoundContext context, Gpu gpu, byte[] image) {
        try (Arena arena = Arena.ofConfined()) {
            // No length is passed, so PTX must end with a zero.
            MemorySegment bytes = arena.allocate(image.length + 1L, 16).copyFrom(MemorySegment.ofArray(image));
            MemorySegment log = arena.allocate(LOG_BYTES + 1);
            MemorySegment options =
                    arena.allocateFrom(JAVA_INT, Cuda.CU_JIT_ERROR_LOG_BUFFER, Cuda.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
            MemorySegment values = arena.allocateFrom(JAVA_LONG, log.address(), LOG_BYTES);
            MemorySegment module = arena.allocate(JAVA_LONG);
            // Before the load, because it copies the image, and running out of memory then would leak the module.
            boolean mayPrint = DeviceOutput.isUsedBy(image);
            CudaFunction load = CudaFunction.cuModuleLoadDataEx;
            int status = NativeLibrary.guarded(() ->
                    context.status(load, module.address(), bytes.address(), 2, options.address(), values.address()));
            if (BAD_IMAGE.contains(status)) {
                String advice = status == Cuda.CUDA_ERROR_UNSUPPORTED_PTX_VERSION
                        ? "; the driver is older than the compiler"
                        : "";
                throw new OffloadException(
                        ErrorCode.INVALID_IMAGE,
                        ("the driver refuses the image: " + context.driver.describe(load, status) + advice + "\n"
                                        + log.getString(0))
                                .strip());
            }
            context.driver.check(load, status);
            return new CudaProgram(context, gpu, module.get(JAVA_LONG, 0), mayPrint);
        }
    }

    @Override
    public DriverKernel kernel(String symbol, List<Parameter> parameters, ArgumentLayout layout) {
        long function;
        try (Arena arena = Arena.ofConfined()) {
            function = context.get(
                    CudaFunction.cuModuleGetFunction,
                    module,
                    arena.allocateFrom(symbol).address());
        }
        int blockSize = (int)
                context.get(CudaFunction.cuFuncGetAttribute, Cuda.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
        int staticBytes =
                (int) context.get(CudaFunction.cuFuncGetAttribute, Cuda.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
        LaunchLimits device = gpu.limits();
        int dynamicBytes = device.sharedBytes() - staticBytes;
        // This only raises a limit, so asking once spares every launch the question.
        if (device.sharedBytes() > gpu.usualSharedBytes()) {
            context.call(
                    CudaFunction.cuFuncSetAttribute,
                    function,
                    Cuda.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                    dynamicBytes);
        }
        return new Kernel(
                function,
                new LaunchLimits(
                        blockSize,
                        device.blockDepth(),
                        device.blocksX(),
                        device.blocksYZ(),
                        device.items(),
                        dynamicBytes),
                mayPrint,
                IntStream.range(0, parameters.size())
                        .filter(i -> parameters.get(i).form() == Parameter.Form.AGGREGATE)
                        .boxed()
                        .toList());
    }

    @Override
    public long global(String symbol) {
        try (Arena arena = Arena.ofConfined()) {
            return context.get(
                    CudaFunction.cuModuleGetGlobal_v2,
                    arena.allocate(JAVA_LONG).address(),
                    module,
                    arena.allocateFrom(symbol).address());
        }
    }

    @Override
    public void unload() {
        context.release(CudaFunction.cuModuleUnload, module);
    }
}
