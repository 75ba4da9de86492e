package org.offload4j.runtime.compile;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.runtime.compile.Compiler.Kind;
import org.offload4j.runtime.compile.cuda.Ptx;
import org.offload4j.runtime.image.Target;
import org.offload4j.spi.CodeFormat;

/**
 * How to build for one target.
 *
 * @param triple LLVM's name for the kind of device
 * @param processor the processor, as a container records it
 * @param compilers the compilers to try, until one takes the source
 * @param layer the text of a backend's own layer of offload.h, or empty
 * @param choice what decides the output and is known without a compiler: the CPU, and the settings that name one
 * @param missing what to tell the user, if there is no compiler
 */
record Toolchain(
        String triple, String processor, List<Compiler> compilers, String layer, String choice, String missing) {
    static final String NVIDIA = "nvptx64-nvidia-cuda";
    static final String NVIDIA_TARGET = "sm_\\d{2,3}[af]?";
    static final String C_FLAGS =
            "-std=gnu17 -O3 -fno-math-errno -fvisibility=hidden -Werror=implicit-function-declaration";

    private static final String HOST = "host";
    private static final String AMD = "amdgcn-amd-amdhsa";

    /** A missing compiler is no error yet, because the cache may have the image. */
    private static Toolchain of(
            String triple, String processor, String layer, String choice, Supplier<List<Compiler>> search) {
        try {
            return new Toolchain(triple, processor, search.get(), layer, choice, "");
        } catch (OffloadException e) {
            if (e.code() != ErrorCode.COMPILE_FAILED) {
                throw e;
            }
            return new Toolchain(triple, processor, List.of(), layer, choice, String.valueOf(e.getMessage()));
        }
    }

    private static Toolchain of(String triple, String processor, String choice, Supplier<Compiler> search) {
        return of(triple, processor, "", choice, () -> List.of(search.get()));
    }

    OffloadException noCompiler() {
        return new OffloadException(ErrorCode.COMPILE_FAILED, missing);
    }

    /** The target that suits a device best. */
    static String targetFor(String architecture) {
        if (architecture.matches("sm_\\d{3}")) {
            // The driver compiles this for any later GPU, including those that the compiler does not know yet.
            return "sm_" + Ptx.LAST_SM_OF_USUAL_VERSION;
        }
        return architecture.equals(HostCpu.ARCHITECTURE) ? HOST : architecture;
    }

    static Target.Stated targetOf(CodeFormat format) {
        return new Target.Stated(format.architecture(), format.name());
    }

    /** For a format that has a compiler. */
    static Toolchain forFormat(CodeFormat format, Map<String, String> environment) {
        List<String> command = new ArrayList<>(format.compiler());
        String program = command.getFirst();
        String missing = "the compiler for %s, %s, %s"
                .formatted(
                        format.architecture(), program, program.contains("/") ? "was not found" : "is not on the PATH");
        return of(targetOf(format).triple(), format.architecture(), format.layer(), String.join("\0", command), () -> {
            command.set(0, Executables.locate(List.of(program), environment, missing));
            return List.of(Compiler.stated(command));
        });
    }

    /** For a target that the runtime itself knows. */
    static Toolchain forTarget(String target, Map<String, String> environment) {
        boolean x86 = HostCpu.ARCHITECTURE.equals("x86_64");
        if (target.equals(HOST)) {
            return host("native", x86 ? "-march=native" : "-mcpu=native", environment);
        } else if (x86 && target.matches("x86[-_]64(-v[234])?")) {
            return host(target.replace('_', '-'), "-march=" + target.replace('_', '-'), environment);
        } else if (!x86 && target.equals(HostCpu.ARCHITECTURE)) {
            return host("generic", "-march=armv8-a", environment);
        } else if (target.matches(NVIDIA_TARGET)) {
            GpuCompilers compilers = new GpuCompilers(environment);
            return of(NVIDIA, target, "", compilers.choiceForNvidia(), () -> compilers.forNvidia(target));
        } else if (target.matches("gfx[0-9a-f]{3,4}(:(xnack|sramecc)[+-])*")) {
            return withClang(target, environment);
        } else if (target.matches("ve3?")) {
            return of(
                    "ve-unknown-linux-gnu",
                    target,
                    environment.getOrDefault("OFFLOAD_NCC", ""),
                    () -> ncc(target, environment));
        }
        throw new OffloadException(
                ErrorCode.INVALID_ARGUMENT,
                "unknown target '" + target + "'; expected host, " + (x86 ? "x86-64, x86-64-v3" : HostCpu.ARCHITECTURE)
                        + ", ve, ve3, a GPU such as sm_80 or gfx942, or an architecture that an installed backend compiles for");
    }

    private static Compiler ncc(String target, Map<String, String> environment) {
        List<String> ncc = Executables.find(
                environment, "OFFLOAD_NCC", List.of("ncc", "/opt/nec/ve/bin/ncc"), "install NEC's package nec-nc++");
        // An ncc from before the VE30 does not know -march.
        String march = target.equals("ve3") ? " -march=ve3" : "";
        return Compiler.of(Kind.C, ncc, "-std=gnu11 -O3 -fopenmp -fpic -shared" + march)
                .linking("-lm");
    }

    /** Builds with clang alone, for an NVIDIA or an AMD GPU. */
    static Toolchain withClang(String target, Map<String, String> environment) {
        GpuCompilers compilers = new GpuCompilers(environment);
        String choice = environment.getOrDefault("OFFLOAD_CLANG", "");
        // Version 6 of AMD's code objects would need ROCm 6.2.
        return target.matches(NVIDIA_TARGET)
                ? of(NVIDIA, target, choice, () -> compilers.clangForNvidia(target))
                : of(
                        AMD,
                        target,
                        choice,
                        () -> compilers.clang(AMD, "-mcpu=" + target + " -nostdlib -mcode-object-version=5"));
    }

    /** Builds a fatbin: a driver accepts a cubin from a slightly newer toolkit, but refuses that toolkit's PTX. */
    static Toolchain forCudaFile(String target, Map<String, String> environment) {
        return of(
                NVIDIA,
                target,
                environment.getOrDefault("OFFLOAD_NVCC", ""),
                () -> Compiler.of(Kind.CUDA, new GpuCompilers(environment).nvcc(), "-fatbin -arch=" + target));
    }

    private static Toolchain host(String processor, String flag, Map<String, String> environment) {
        String choice = environment.getOrDefault("CC", "") + HostCpu.IDENTITY;
        return of(HostCpu.ARCHITECTURE + "-unknown-linux-gnu", processor, choice, () -> {
            List<String> cc = Executables.find(
                    environment, "CC", List.of("cc", "gcc", "clang"), "install the packages gcc and libc6-dev");
            // -z defs makes a missing function a link error, with its name, and not a failure to load.
            return Compiler.of(Kind.C, cc, C_FLAGS + " " + flag + " -fPIC -shared")
                    .withLineTables()
                    .linking("-Wl,-z,defs", "-lm");
        });
    }
}
