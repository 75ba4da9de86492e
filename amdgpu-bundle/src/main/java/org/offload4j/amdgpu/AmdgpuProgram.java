package org.offload4j.amdgpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.Parameter;
import org.offload4j.spi.ArgumentLayout;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverProgram;
import org.offload4j.spi.Releases;

/** An executable. Its reader must outlive it, and the image's bytes that reader. */
final class AmdgpuProgram implements DriverProgram {
    private static final Set<Integer> BAD_IMAGE = Set.of(
            Hsa.HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
            Hsa.HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
            Hsa.HSA_STATUS_ERROR_VARIABLE_UNDEFINED,
            Hsa.HSA_STATUS_ERROR_INVALID_ISA_NAME);

    private final HsaRuntime hsa;
    private final Gpu gpu;
    private final int dynamicStackBytes;

    @SuppressWarnings("MustBeClosedChecker")
    private final Arena bytes = Arena.ofShared();

    private long reader;
    private long executable;

    private AmdgpuProgram(HsaRuntime hsa, Gpu gpu, int dynamicStackBytes) {
        this.dynamicStackBytes = dynamicStackBytes;
        this.hsa = hsa;
        this.gpu = gpu;
    }

    static AmdgpuProgram load(HsaRuntime hsa, Gpu gpu, byte[] image, int dynamicStackBytes) {
        AmdgpuProgram program = new AmdgpuProgram(hsa, gpu, dynamicStackBytes);
        try {
            program.build(image);
            return program;
        } catch (Throwable e) {
            try {
                program.unload();
            } catch (OffloadException second) {
                e.addSuppressed(second);
            }
            throw e;
        }
    }

    private void build(byte[] image) {
        MemorySegment copy = bytes.allocate(image.length, 64).copyFrom(MemorySegment.ofArray(image));
        reader = hsa.get(HsaFunction.hsa_code_object_reader_create_from_memory, copy.address(), image.length);
        executable = hsa.get(
                HsaFunction.hsa_executable_create_alt, gpu.profile(), Hsa.HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, 0);
        HsaFunction load = HsaFunction.hsa_executable_load_agent_code_object;
        int status = hsa.status(load, executable, gpu.agent(), reader, 0, 0);
        if (BAD_IMAGE.contains(status)) {
            boolean version6 = image[8] == 4;
            throw new OffloadException(
                    ErrorCode.INVALID_IMAGE,
                    "the HSA runtime refuses the image: " + hsa.describe(status)
                            + (version6 ? "; before ROCm 6.2, build it with -mcode-object-version=5" : ""));
        }
        hsa.check(load, status);
        hsa.call(HsaFunction.hsa_executable_freeze, executable, 0);
    }

    @Override
    public DriverKernel kernel(String symbol, List<Parameter> parameters, ArgumentLayout layout) {
        long found = find(symbol + ".kd");
        return new AmdgpuKernel(
                gpu,
                symbol,
                layout,
                info(found, Hsa.HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT),
                (int) info(found, Hsa.HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE),
                (int) info(found, Hsa.HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE),
                dynamicStackBytes);
    }

    @Override
    public long global(String symbol) {
        return info(find(symbol), Hsa.HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS);
    }

    private long find(String name) {
        try (Arena arena = Arena.ofConfined()) {
            return hsa.get(
                    HsaFunction.hsa_executable_get_symbol_by_name,
                    executable,
                    arena.allocateFrom(name).address(),
                    arena.allocateFrom(JAVA_LONG, gpu.agent()).address());
        }
    }

    private long info(long symbol, int attribute) {
        return hsa.get(HsaFunction.hsa_executable_symbol_get_info, symbol, attribute);
    }

    @Override
    public void unload() {
        hsa.checkNoFault();
        Releases releases = new Releases();
        if (executable != 0) {
            releases.attempt(() -> hsa.call(HsaFunction.hsa_executable_destroy, executable));
        }
        if (reader != 0) {
            releases.attempt(() -> hsa.call(HsaFunction.hsa_code_object_reader_destroy, reader));
        }
        bytes.close();
        releases.throwIfAny();
    }
}
