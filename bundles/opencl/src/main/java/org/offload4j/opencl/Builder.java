package org.offload4j.opencl;

import java.lang.foreign.Arena;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.offload4j.DeviceInfo;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.spi.BuiltKernel;
import org.offload4j.spi.NativeLibrary;

/** Has the driver build a source. The runtime's package compile.opencl writes the names that are looked for here. */
final class Builder {
    /** Is in a source that the runtime has translated from C. Plain OpenCL C gets the driver's defaults. */
    private static final String PREPARED = "\n#define OFFLOAD__PREPARED\n";

    private static final Pattern WIDE_ATOMIC = Pattern.compile("'(offload__64_bit_atomic_in_\\d+)'");
    private static final Pattern PLACEHOLDER = Pattern.compile("offload__without_(double|atomics)_(.+)");

    private final OpenClDevice device;
    private final String source;
    private final Set<String> options = new LinkedHashSet<>();

    Builder(OpenClDevice device, String source) {
        this.device = device;
        this.source = source;
        options.add("-cl-kernel-arg-info");
        if (device.info().type() == DeviceInfo.Type.CPU) {
            options.add("-D OFFLOAD__SLICED_LOOPS");
        }
        if (source.contains(PREPARED)) {
            // Warnings would be about the translation, and PoCL counts them on standard error.
            options.add("-w");
            device.processor.newestLanguage().ifPresent(version -> options.add("-cl-std=CL" + version));
            if (device.processor.canRoundCorrectly()) {
                options.add("-cl-fp32-correctly-rounded-divide-sqrt");
            }
        }
    }

    /** Functions that fail for lack of 64-bit atomics are left out, with their callers, and the rest is built again. */
    void build(long program) {
        while (!attempt(program)) {
            String log = device.cl.text(
                    ClFunction.clGetProgramBuildInfo, program, device.processor.handle(), Cl.CL_PROGRAM_BUILD_LOG);
            if (!options.addAll(WIDE_ATOMIC
                    .matcher(log)
                    .results()
                    .map(name -> "-D " + name.group(1))
                    .toList())) {
                throw new OffloadException(ErrorCode.COMPILE_FAILED, BuildLog.explain(log, source));
            }
        }
    }

    private boolean attempt(long program) {
        try (Arena arena = Arena.ofConfined()) {
            long text = arena.allocateFrom(String.join(" ", options)).address();
            int status = NativeLibrary.guarded(
                    () -> (int) device.cl.raw(ClFunction.clBuildProgram, program, 0, 0, text, 0, 0));
            if (status != 0) {
                PoclCache.problem(device.cl.text(
                                ClFunction.clGetPlatformInfo, device.processor.platform(), Cl.CL_PLATFORM_NAME))
                        .ifPresent(problem -> {
                            throw new OffloadException(ErrorCode.IO, problem);
                        });
            }
            if (status == Cl.CL_BUILD_PROGRAM_FAILURE) {
                return false;
            }
            OpenCl.check(ClFunction.clBuildProgram, status);
            return true;
        }
    }

    /** An empty kernel stands in for one that the device cannot run. */
    static BuiltKernel unlessLeftOut(BuiltKernel kernel) {
        Matcher placeholder = PLACEHOLDER.matcher(kernel.symbol());
        if (!placeholder.matches()) {
            return kernel;
        }
        String feature = placeholder.group(1).equals("double") ? "double" : "64-bit atomics";
        return new BuiltKernel(
                placeholder.group(2),
                kernel.symbol(),
                kernel.kind(),
                kernel.parameters(),
                Optional.of("the device lacks " + feature));
    }
}
