package org.offload4j.runtime.compile.opencl;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.offload4j.runtime.compile.preprocessor.Environment;
import org.offload4j.runtime.compile.source.DeviceHeaders;
import org.offload4j.runtime.compile.source.SourceFiles;

/** The headers and macros that a source finds on OpenCL. */
final class Surroundings implements Environment {
    /** The driver reads the rest of offload.h, before any of the source. This part depends on the source's own macros. */
    private static final String OFFLOAD_H = """
            #ifndef OFFLOAD_H
            #define OFFLOAD_H
            #define bool bool
            #define true 1
            #define false 0
            #undef assert
            #if defined(NDEBUG)
            #define assert(condition) ((void)sizeof(!(condition)))
            #elif defined(OFFLOAD_ASSERTIONS)
            #define assert(condition) (OFFLOAD__UNLIKELY(!(condition)) ? OFFLOAD__FAIL_ASSERTION(#condition) : (void)0)
            #else
            #define assert(condition) \
                (OFFLOAD__UNLIKELY(OFFLOAD__ASSERTING && !(condition)) ? OFFLOAD__FAIL_ASSERTION(#condition) : (void)0)
            #endif
            #endif
            """;

    private static final Map<String, String> MORE = Map.of(
            "assert.h", "#define static_assert _Static_assert\n",
            "stdalign.h", "#define alignas _Alignas\n#define alignof _Alignof\n");

    /** What a kernel can use of these, offload.h declares. */
    private static final Pattern STANDARD_HEADER =
            Pattern.compile("(std(int|def|bool|align|io|lib)|limits|float|math)\\.h");

    private static final Pattern RESERVED = Pattern.compile("_[_A-Z].*|(cl|cles|CL|CLK|POCL|FP_FAST)_.*");
    private static final Set<String> ALWAYS =
            Words.of("__OPENCL_C_VERSION__ __OPENCL_VERSION__ __clang__ OFFLOAD__PREPARED");
    private static final Set<String> NEVER = Words.of("""
            __cplusplus __CUDACC__ __CUDA_ARCH__ __NVCC__ __HIPCC__ __HIP_DEVICE_COMPILE__ __ve__ _OPENMP _MSC_VER \
            _WIN32 _WIN64 __INTEL_COMPILER""");

    private final SourceFiles files;
    private final Set<String> redefined;
    private boolean includesOffload;

    Surroundings(SourceFiles files) {
        this.files = files;
        redefined = files.nameGuards().redefined();
    }

    /** Whether any variant so far has asked for offload.h. */
    boolean includesOffload() {
        return includesOffload;
    }

    @Override
    public Optional<File> header(Path from, boolean quoted, String name) {
        Optional<Path> users = files.find(from, quoted, name);
        if (users.isPresent()) {
            return users.map(path -> new File(path, files.text(path)));
        }
        boolean ours = DeviceHeaders.text(name).isPresent();
        includesOffload |= ours;
        return ours || STANDARD_HEADER.matcher(name).matches()
                ? Optional.of(
                        new File(Path.of("/<built-in>", name), (ours ? OFFLOAD_H : "") + MORE.getOrDefault(name, "")))
                : Optional.empty();
    }

    @Override
    public Presence presence(String macro) {
        if (NEVER.contains(macro) || redefined.contains(macro) || macro.matches("OFFLOAD_H|assert")) {
            return Presence.UNDEFINED;
        } else if (ALWAYS.contains(macro)
                || Prelude.MACROS.contains(macro)
                || macro.matches("OFFLOAD_(GRID_)?KERNEL")) {
            return Presence.DEFINED;
        } else if (Names.STANDARD_MACROS.matcher(macro).matches()) {
            // Those for halves depend on the device.
            return macro.matches("HALF_.*|M_.*_H") ? Presence.UNKNOWN : Presence.DEFINED;
        }
        return RESERVED.matcher(macro).matches() ? Presence.UNKNOWN : Presence.UNDEFINED;
    }
}
