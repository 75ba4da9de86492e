package org.offload4j.runtime.compile;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/**
 * How to build for one target.
 *
 * @param triple LLVM's name for the kind of device
 * @param processor the processor, as a container records it
 * @param command the compiler and the flags that come before the source
 * @param libraries the flags that come after it
 * @param identity whatever else decides the output, for the cache's key
 */
record Toolchain(String triple, String processor, List<String> command, List<String> libraries, String identity) {
    private static final String HOST = "host";
    private static final String COMMON =
            "-std=gnu17 -O3 -fno-math-errno -fvisibility=hidden -Werror=implicit-function-declaration";

    /** A driver refuses PTX that is newer than itself, so each GPU gets the oldest version that knows it. */
    private static final Map<Integer, Integer> PTX_VERSIONS =
            Map.of(100, 86, 101, 86, 103, 88, 110, 90, 120, 87, 121, 88);

    private static final int USUAL_PTX = 78;
    private static final int LAST_SM_OF_USUAL_PTX = 90;

    /** The target that suits a device best. */
    static String targetFor(String architecture) {
        if (architecture.matches("sm_\\d{3}")) {
            // The driver compiles this for any later GPU, including those that clang does not know yet.
            return "sm_" + LAST_SM_OF_USUAL_PTX;
        }
        return architecture.equals(HostCpu.ARCHITECTURE) ? HOST : architecture;
    }

    static Toolchain forTarget(String target, Map<String, String> environment) {
        boolean x86 = HostCpu.ARCHITECTURE.equals("x86_64");
        if (target.equals(HOST)) {
            return host("native", x86 ? "-march=native" : "-mcpu=native", environment);
        } else if (x86 && target.matches("x86[-_]64(-v[234])?")) {
            return host(target.replace('_', '-'), "-march=" + target.replace('_', '-'), environment);
        } else if (!x86 && target.equals(HostCpu.ARCHITECTURE)) {
            return host("generic", "-march=armv8-a", environment);
        } else if (target.matches("sm_\\d{2,3}[af]?")) {
            int sm = Integer.parseInt(target.replaceAll("\\D", ""));
            int ptx = Math.max(
                    PTX_VERSIONS.getOrDefault(sm, USUAL_PTX),
                    target.endsWith("f") ? 88 : target.endsWith("a") ? 80 : 0);
            return gpu(
                    "nvptx64-nvidia-cuda",
                    target,
                    "-march=" + target + " --cuda-feature=+ptx" + ptx + " -S",
                    environment);
        } else if (target.matches("gfx[0-9a-f]{3,4}(:(xnack|sramecc)[+-])*")) {
            // Version 6 would need ROCm 6.2.
            return gpu(
                    "amdgcn-amd-amdhsa", target, "-mcpu=" + target + " -nostdlib -mcode-object-version=5", environment);
        } else if (target.equals("ve")) {
            List<String> ncc = Programs.find(
                    environment,
                    "OFFLOAD_NCC",
                    List.of("ncc", "/opt/nec/ve/bin/ncc"),
                    "install NEC's package nec-nc++");
            return of("ve-unknown-linux-gnu", target, ncc, "-std=gnu11 -O3 -fopenmp -fpic -shared", List.of("-lm"), "");
        }
        throw new OffloadException(
                ErrorCode.INVALID_ARGUMENT,
                "unknown target '" + target + "'; expected host, " + (x86 ? "x86-64, x86-64-v3" : HostCpu.ARCHITECTURE)
                        + ", ve, or a GPU such as sm_80 or gfx942");
    }

    /** A fatbin, because a driver takes a cubin from a toolkit that is a little newer than itself, but not PTX. */
    static Toolchain nvcc(String target, Map<String, String> environment) {
        if (!target.matches("sm_\\d{2,3}[af]?")) {
            throw new OffloadException(ErrorCode.UNSUPPORTED, "a .cu file is for NVIDIA GPUs, not for " + target);
        }
        List<String> nvcc = Programs.find(
                environment,
                "OFFLOAD_NVCC",
                List.of("nvcc", "/usr/local/cuda/bin/nvcc"),
                "install NVIDIA's CUDA toolkit");
        return of("nvptx64-nvidia-cuda", target, nvcc, "-fatbin -arch=" + target, List.of(), "");
    }

    private static Toolchain host(String processor, String flag, Map<String, String> environment) {
        List<String> cc = Programs.find(
                environment, "CC", List.of("cc", "gcc", "clang"), "install the packages gcc and libc6-dev");
        // -z defs makes a missing function a link error, with its name, and not a failure to load.
        return of(
                HostCpu.ARCHITECTURE + "-unknown-linux-gnu",
                processor,
                cc,
                COMMON + " " + flag + " -fPIC -shared",
                List.of("-Wl,-z,defs", "-lm"),
                HostCpu.IDENTITY);
    }

    private static Toolchain gpu(String triple, String processor, String flags, Map<String, String> environment) {
        List<String> clang = Programs.find(
                environment, "OFFLOAD_CLANG", List.of("clang-22", "clang"), "install the packages clang-22 and lld-22");
        return of(
                triple,
                processor,
                clang,
                COMMON + " -ffreestanding -nogpulib --target=" + triple + " " + flags,
                List.of(),
                "");
    }

    private static Toolchain of(
            String triple,
            String processor,
            List<String> program,
            String flags,
            List<String> libraries,
            String machine) {
        List<String> command =
                Stream.concat(program.stream(), Stream.of(flags.split(" ", -1))).toList();
        return new Toolchain(triple, processor, command, libraries, Programs.stamp(program.getFirst()) + machine);
    }
}
