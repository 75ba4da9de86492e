package org.offload4j.itests.kernels;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;
import org.offload4j.itests.support.Vendor;

/** The host's loops use vectors, and what asks for them does no harm elsewhere. The machine code is read, not timed. */
class VectorsIT {
    /** Arithmetic on whole vectors. A sum in the source's order may have products of those, but no sums. */
    private static final String VECTOR_SUM = "\\bv(add|fn?m(add|sub)\\d+)p[sd] .*%ymm";

    private static final String SUMS = "100 zeros:1 zeros:1 zeros:1 --grid 7";
    private static final String RESULTS = "all = [4950.0]\nrow = [4950.0]\nturns = [100]\n";

    @TempDir
    Path folder;

    @BeforeEach
    void copyTheKernels() throws IOException {
        Command.assumeInstalled("ld.lld-22");
        assumeTrue(System.getProperty("os.arch").equals("amd64"), "the test reads x86 code");
        Files.copy(Checkout.kernel("simd.c"), folder.resolve("simd.c"));
    }

    private Command offload(Map<String, String> environment, String... commands) {
        ProcessBuilder process = Command.offloadProcess(folder, "-c", String.join("; ", commands));
        process.environment().putAll(environment);
        Command result = Command.run(process);
        assertThat(result.status()).as(result.err()).isZero();
        return result;
    }

    private void unpack(String container) throws IOException {
        String bytes = Files.readString(folder.resolve(container), ISO_8859_1);
        Files.writeString(folder.resolve("k.so"), bytes.substring(bytes.indexOf("\177ELF")), ISO_8859_1);
    }

    private String codeOf(String kernel) {
        return Command.succeed(folder, "objdump --no-show-raw-insn k.so --disassemble=offload__in_kernel_" + kernel);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gcc", "clang-22"})
    void aLoopAroundEachInlinedFunctionUsesVectorsAndNoLibrary(String compiler) throws IOException {
        List<String> functions = Pattern.compile("(?m)^#define ([a-z]\\w+)\\(")
                .matcher(Files.readString(Checkout.file("device-rtl/include/offload/maths/inlined.h")))
                .results()
                .map(macro -> macro.group(1))
                .toList();
        assertThat(functions).contains("expf", "logf", "sinf", "cosf", "exp", "log", "pow", "erf", "fmaxf");
        StringBuilder source = new StringBuilder("#include <offload.h>\n");
        for (String function : functions) {
            // The helper is called twice and not marked inline, and has a choice of its own.
            source.append("""
                static TYPE with_NAME(TYPE x, TYPE y) { TYPE t = NAME(ARGUMENTS); return t > 0 ? y - t : t; }
                OFFLOAD_KERNEL(NAME_loop, long n, TYPE *x, TYPE *y) {
                    OFFLOAD_FOR(i, n) y[i] += with_NAME(with_NAME(x[i], y[i]), y[i]);
                }
                """.replace("TYPE", function.endsWith("f") && !function.equals("erf") ? "float" : "double")
                    .replace("ARGUMENTS", function.matches("(atan2|hypot|pow|fmin|fmax)f?") ? "x, y" : "x")
                    .replace("NAME", function));
        }
        Files.writeString(folder.resolve("k.c"), source);
        assertThat(offload(Map.of("CC", compiler), "compile k.c --targets x86-64-v3 -o k.bin")
                        .err())
                .isEmpty();
        unpack("k.bin");
        assertThat(Command.succeed(folder, "objdump -p k.so")).doesNotContain("from libm");
        assertThat(functions)
                .allSatisfy(function -> assertThat(codeOf(function + "_loop")).containsPattern(VECTOR_SUM));
    }

    @ParameterizedTest
    @ValueSource(strings = {"gcc", "clang-22"})
    void aSumUsesVectorsOnlyWithThePragmaOrFastMath(String compiler) throws IOException {
        Command result = offload(
                Map.of("CC", compiler),
                "compile simd.c --targets x86-64-v3 -o exact.bin",
                "compile simd.c --targets x86-64-v3 --fast-math -o fast.bin",
                "run simd.c sums " + SUMS,
                "run simd.c --fast-math specials 5e-41,0,0,0");
        assertThat(result.err()).isEmpty();
        assertThat(result.out()).endsWith(RESULTS + "x = [1.0E-40, 1.0, 1.0, 1.0]\n");
        unpack("exact.bin");
        assertThat(codeOf("plain")).contains("ss ").doesNotContainPattern(VECTOR_SUM);
        assertThat(List.of("shared", "inner", "in_macro"))
                .allSatisfy(kernel -> assertThat(codeOf(kernel)).containsPattern(VECTOR_SUM));
        unpack("fast.bin");
        assertThat(codeOf("plain")).containsPattern(VECTOR_SUM);
        // That is the constructor which -ffast-math links, and which would flush subnormal numbers.
        assertThat(Command.succeed(folder, "nm k.so")).doesNotContain("set_fast_math");
    }

    @Test
    void otherTargetsTakeThePragmaAndFastMathWithoutAWarning() {
        Command.assumePresent(Path.of("/etc/OpenCL/vendors/pocl.icd"));
        Command result = offload(
                Map.of(
                        "OFFLOAD_OPENCL_LIBRARY", "libOpenCL.so.1",
                        "OFFLOAD_CUDA_LIBRARY", Vendor.CUDA.library().toString(),
                        "OFFLOAD_NCC",
                                Checkout.file("distribution/stand-ins/ncc.sh").toString()),
                "compile simd.c --fast-math --targets gfx942,ve,x86-64 -o k.bin",
                "run simd.c --fast-math --device opencl sums " + SUMS,
                "run simd.c --fast-math --device cuda sums " + SUMS,
                "run simd.c --fast-math --device opencl specials 5e-41,0,0,0");
        assertThat(result.err()).isEmpty();
        assertThat(result.out()).endsWith(RESULTS + RESULTS + "x = [1.0E-40, 1.0, 1.0, 1.0]\n");
    }

    @Test
    void aLoopThatOpenMpForbidsStillRuns() throws IOException {
        Files.writeString(folder.resolve("k.c"), """
            #include <offload.h>
            OFFLOAD_KERNEL(k, int *x) {
            #pragma omp simd
                for (int i = 0; i < 3; i++) { if (!x[i]) break; x[i]++; }
            }
            """);
        Command result = offload(Map.of(), "run k.c k 1,0,1 --grid 1");
        assertThat(result.out()).isEqualTo("x = [2, 0, 1]\n");
        assertThat(result.err()).hasLineCount(1).contains("warning: every #pragma omp simd is ignored", "k.c:4:");
    }

    /** These names are now macros on the host, where the first release had the C library's functions. */
    @Test
    void aSourceCanStillDeclareAndReplaceTheFunctions() throws IOException {
        Files.writeString(folder.resolve("k.c"), """
            #define fminf(x) 2
            #include <offload.h>
            #include <math.h>
            #define cosf(x) 3
            double log(double);
            struct table { float (*tanf)(float, float); };
            static float first(float a, float b) { return a; }
            OFFLOAD_KERNEL(k, float *x) {
                float (*pointer)(float) = expf, logf = 4;
                struct table table = {first};
                int calls = 0;
                x[1] = fminf(0) + cosf(0) + logf + table.tanf(5, 0) + pointer(x[0]) + log(x[0] + 1) + powf(3, ++calls);
                x[0] = calls;
            }
            """);
        Files.writeString(folder.resolve("constant.c"), """
            #include <offload.h>
            static const double eight = pow(2, 3) * exp(0);
            OFFLOAD_KERNEL(k, double *x) { *x = eight; }
            """);
        Command result = offload(Map.of("CC", "gcc"), "run k.c k 0,0 --grid 1", "run constant.c k zeros:1");
        assertThat(result).isEqualTo(new Command(0, "x = [1.0, 18.0]\nx = [8.0]\n", ""));
        Files.writeString(folder.resolve("gpu.c"), """
            #define fminf(x) 2
            #include <offload.h>
            OFFLOAD_KERNEL(k, float *x) { *x = fminf(0); }
            """);
        assertThat(offload(Map.of(), "compile gpu.c --targets gfx942 -o k.bin").err())
                .isEmpty();
    }
}
