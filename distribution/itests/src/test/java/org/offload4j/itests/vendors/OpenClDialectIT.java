package org.offload4j.itests.vendors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.KernelSource;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.Program;
import org.offload4j.itests.support.Command;
import org.offload4j.itests.support.SystemProperty;

/** Where C17 and OpenCL C differ, a kernel means on PoCL what it means on the host, or is refused with the cause. */
class OpenClDialectIT {
    private static final String START = "#include <offload.h>\n#define PUT(...) (*out++ = (long)(__VA_ARGS__))\n";

    private static Offload offload;

    @TempDir
    Path folder;

    @BeforeAll
    static void open() {
        Command.assumePresent(Path.of("/etc/OpenCL/vendors/pocl.icd"));
        try (var _ = SystemProperty.set("opencl.library", "libOpenCL.so.1")) {
            offload = Offload.open();
            offload.device("opencl");
        }
    }

    @AfterAll
    static void close() {
        if (offload != null) {
            offload.close();
        }
    }

    private record Outcome(String parameters, String results) {}

    /** The kernel k takes the arguments, and then a buffer of longs. */
    private static Outcome run(String device, KernelSource source, Grid grid, Object... arguments) {
        try (DeviceQueue queue = offload.device(device).newQueue();
                Program program = queue.device().compile(source)) {
            Kernel kernel = program.kernel("k");
            var out = queue.upload(new long[40]);
            Object[] all = Arrays.copyOf(arguments, arguments.length + 1);
            all[arguments.length] = out;
            queue.launch(kernel, grid, all);
            return new Outcome(kernel.parameters().toString(), Arrays.toString(queue.download(out)));
        }
    }

    private static void assertAsOnTheHost(String source, Object... arguments) {
        assertAsOnTheHost(KernelSource.text("k.c", START + source), Grid.of(1), arguments);
    }

    private static void assertAsOnTheHost(KernelSource source, Grid grid, Object... arguments) {
        Outcome expected = run("host", source, grid, arguments);
        assertThat(expected.results()).doesNotStartWith("[0,");
        assertThat(run("opencl", source, grid, arguments)).isEqualTo(expected);
    }

    @Test
    void typesAndLiterals() {
        assertAsOnTheHost("""
            #include <limits.h>
            #include <stdalign.h>
            #include <stdlib.h>
            #define LONG long
            #define SUFFIXED(n) n##ULL
            typedef size_t count;
            typedef const _Bool answer;
            enum sign { MINUS = -1, PLUS = 1 };
            struct pair { char tag; long unsigned alignas(8) long wide; };
            OFFLOAD_GRID_KERNEL(k, LONG LONG big, count n, answer yes, const bool no, intptr_t step, enum sign sign,
                                int8_t tiny, long out[]) {
            #pragma STDC FP_CONTRACT OFF
                PUT(sizeof big + sizeof(long const long) + sizeof 1ll + sizeof 0x1LLU + sizeof SUFFIXED(1));
                PUT(sizeof(struct pair) + offsetof(struct pair, wide) + alignof(long long));
                PUT(big * SUFFIXED(0x9E3779B97F4A7C15) >> 40), PUT(-1LL < 1U), PUT(-1LL < 1UL), PUT(~0ULL >> 63);
                PUT(LLONG_MAX), PUT(ULLONG_MAX / 3), PUT(UINT64_C(1) << 40), PUT(SIZE_MAX / 7), PUT(INT32_MIN);
                PUT(__builtin_clzll(big)), PUT(__builtin_popcountll(-big)), PUT(__SIZEOF_LONG_LONG__);
                PUT(n), PUT(yes), PUT(no), PUT(step), PUT(sign), PUT(tiny), PUT(sizeof true + sizeof 'a' + sizeof yes);
                PUT(sizeof "what??!"), PUT(0x1.8p1f + 1e1), PUT(0xABCDEFl), PUT(__STDC_VERSION__);
                PUT(_Generic(tiny, signed char: 1, default: 2));
                PUT(abs(tiny) - 200L), PUT(llabs(-big) - 2 * big < 0), PUT(min(big, 1ULL << 63));
                PUT(offload_atomic_add((__global long long *)out - 1, 5LL));
            }
            """, 1L << 35, 3, true, false, -4, -1, -5);
    }

    @Test
    void storageClassesAndOperators() {
        assertAsOnTheHost("""
            #include <assert.h>
            const float weights[2][2] = {{1, 2}, {3, 4}}, scale = 10;
            static const struct { int low, high; } range = {5, 9};
            static_assert(sizeof weights == 16, "four floats");
            static int digit(register int i) {
                static const char digits[] = "0123456789";
                return digits[i];
            }
            static int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }
            static int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
            OFFLOAD_GRID_KERNEL(k, float x, int n, __global long *restrict out) {
                auto int i = n;
                typeof(x) y = x / 3;
                double whole;
                PUT(gcd(12 * n, 18) + factorial(5 * n) + weights[i][1] * scale + range.high + digit(i));
                PUT(x ? 1 : 2), PUT(x - x ? 1 : 2), PUT(n == 0 || y ? 3 : 4), PUT(n & 2 ? 5 : 6), PUT(n ?: 7), PUT(!x);
                PUT(y * 1e9), PUT(sqrt(n + 1) * 1e15), PUT(modf(x, &whole) * 8 + whole), PUT(ldexp(x, 3L));
                PUT(({ float twice = 2 * x; twice * M_PI; })), PUT((long[]){x * M_E, 8}[n - 1]), PUT((sqrt)(4.0));
                PUT(floor(1e22) / 1e20), PUT(roundf(-1e22f) / 1e20), PUT(rint(x)), PUT(sizeof ceil(x) + sizeof truncf(1.0));
                PUT((char)200 >> 1), PUT((short)1 << 20), PUT(!!isnan(x) + !!isfinite(x) + !!signbit(-x));
            }
            """, 2.5f, 1);
    }

    @Test
    void namesThatOpenClHasTaken() {
        assertAsOnTheHost("""
            typedef struct float3 { float x, y, z; } float3;
            typedef unsigned uint;
            typedef int event_t;
            enum { global = 3, MAXFLOAT, CLK_ADDRESS_NONE };
            static const int length = 6, M_PI_F = 3;
            struct kernel { int private, read_only[2], *constant; };
            static float dot(float3 a, float3 b);
            static float cross(float3 half, float3 *generic) { return dot(half, *generic); }
            static float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
            static int (max)(int a, int b) { return a * b; }
            static long get_global_id(void) { return 77; }
            static float rsqrtf(float x) { return x; }
            int main(int pipe) { return pipe + 1; }
            OFFLOAD_GRID_KERNEL(k, int local, bool any, float clamp, __global long *out) {
                float3 vec_step = {1, 2, clamp};
                uint uchar = 65537 * local;
                event_t barrier = 2, image2d_t = 3;
                struct kernel select = {.private = local, .constant = &barrier};
                offload_barrier();
                PUT(cross(vec_step, &vec_step)), PUT(uchar), PUT(max(barrier, image2d_t)), PUT(any);
                PUT(global + MAXFLOAT + CLK_ADDRESS_NONE + length * M_PI_F), PUT(select.private * *select.constant);
                OFFLOAD_FOR(half, 2) PUT(half + get_global_id() + main(local) + rsqrtf(4));
                for (int quad = 0, bool2 = 1; quad < 2; quad++) { if (quad == bool2) goto write_only; PUT(quad); }
            write_only:
                PUT(offload_global_id(0) + 1);
            }
            """, 5, true, 3f);
    }

    @Test
    void typesMayHaveTheNamesOfKeywordsAndOfFunctions() {
        assertAsOnTheHost("""
            typedef struct { float w[2]; } kernel;
            typedef int generic;
            struct constant { int CLANG_MAJOR, cles_khr_int64; };
            static const struct constant pair = {4, 5};
            static kernel mix(kernel a, const kernel *local) { kernel half = a; half.w[0] += local->w[1]; return half; }
            static int total(struct constant c) { return c.CLANG_MAJOR + c.cles_khr_int64; }
            static int constant(void) { return total(pair); }
            OFFLOAD_GRID_KERNEL(k, float x, __global long *out) {
                kernel select = {{x, 1}};
                generic rows[2][2] = {{1, 2}, {3, 4}};
                generic (*private)[2] = rows;
                PUT(mix(select, &select).w[0]), PUT(constant()), PUT(private[1][0]);
            }
            """, 2f);
    }

    @Test
    void theLibraryMayBeDeclaredAgainAndHasAllOfStdint() {
        assertAsOnTheHost("""
            #include <float.h>
            double sqrt(double), pow(double, double);
            extern float floorf(float x);
            int abs(int);
            OFFLOAD_GRID_KERNEL(k, intmax_t n, uint_least8_t small, __global long *out) {
                PUT(sqrt(n) * 1e15), PUT(pow(n, small)), PUT(floorf(2.5f)), PUT(abs(-small));
                PUT(sizeof(uint_fast8_t)), PUT(sizeof(int_fast32_t)), PUT(sizeof(int_least16_t)), PUT(INTMAX_MIN);
                PUT(UINTMAX_C(1) << 40), PUT(sizeof INT8_C(1)), PUT(-1 < UINT16_C(1)), PUT(sizeof __builtin_llabs(n));
                PUT(FLT_TRUE_MIN * 1e50), PUT(DBL_TRUE_MIN * 1e300 * 1e30), PUT(DBL_DECIMAL_DIG), PUT(sizeof u8"\\u00e9");
            }
            """, 3, 4);
    }

    @Test
    void aHeaderThatAMacroNamesMayUseTheBlock() throws IOException {
        Files.writeString(folder.resolve("total.h"), "static int total(void) { return offload_block_sum(1); }\n");
        Path source = Files.writeString(folder.resolve("k.c"), START + """
            #define HEADER "total.h"
            #include HEADER
            OFFLOAD_GRID_KERNEL(k, __global long *out) {
                __local int *mine = (__local int *)offload_dynamic_shared() + offload_thread_id(0);
                *mine = 50;
                int count = total();
                out[offload_thread_id(0)] = count + *mine;
            }
            """);
        assertAsOnTheHost(KernelSource.file(source), Grid.of(4).withBlock(4).withSharedBytes(16));
    }

    @Test
    void macrosMayHideAnyPartOfAKernel() throws IOException {
        Files.writeString(folder.resolve("real.h"), "\uFEFF#pragma once\r\ntypedef \\\r\n  REAL real;\r\n");
        Path source = Files.writeString(folder.resolve("k.c"), START + """
            #define HEADER "real.h"
            #include HEADER
            #include "real.h"
            #if defined(cl_khr_fp64) || !defined(__OPENCL_VERSION__)
            #define PAIR(name) double name##0, real name##1
            #else
            #define PAIR(name) real name##0
            #endif
            #ifndef M_PI
            #define M_PI 3
            #endif
            #ifndef min
            #define min(a, b) 1000
            #endif
            #define NOTHING
            #define MAKE OFFLOAD_GRID_KERNEL
            #define NAME(...) __VA_ARGS__
            #define TIMES 2
            MAKE(none) {}
            MAKE(also_none, NOTHING) {}
            OFFLOAD_KERNEL(still_none, NAME(void)) {};
            MAKE(NAME(k), PAIR(a), /* a comment, with a comma */
            #ifdef NEVER
                 int never,
            #endif
                 __global long *out) {
            #pragma unroll TIMES
                for (int i = 0; i < TIMES; i++) PUT(i, a0 + a1 * M_PI + min(1, 2));
            #line 500 "generated.java"
                PUT(__LINE__ + sizeof __FILE__);
            }
            """);
        assertAsOnTheHost(KernelSource.file(source).define("REAL", "float"), Grid.of(1), 1.0, 100f);
    }

    @Test
    void aFunctionReachesTheBlockOfItsKernel() {
        KernelSource source = KernelSource.text("k.c", START + """
            static long total(void);
            static __local int *mine() { return (__local int *)offload_dynamic_shared() + offload_thread_id(0); }
            OFFLOAD_GRID_KERNEL(k, __global long *out) {
                *mine() = offload_global_id(0) + 1;
                out[offload_global_id(0)] = total();
            }
            static long total(void) {
                assert(*mine() > 0);
                return 100 * offload_block_scan(*mine()) + *mine();
            }
            """);
        assertAsOnTheHost(source, Grid.of(16).withBlock(8).withSharedBytes(32));
    }

    @Test
    void whatOnlyOpenClHasKeepsItsMeaning() {
        KernelSource source = KernelSource.text("k.c", START + """
            constant int table[] = {1, 2};
            static float scaled(float length) { return 2 * length; }
            __attribute__((overloadable)) static int dot(int a, int b, int c) { return a + b + c; }
            kernel void plain(global uint *out) { assert(out); }
            OFFLOAD_GRID_KERNEL(k, global long *out, ) {
                local int cell;
                float2 v = (float2)(3, 4);
                int2 picked = (int2)(1, -1) ? (int2)(5) : (int2)(6);
                cell = table[1 + get_global_id(0)];
                PUT(scaled(length(v))), PUT(dot(v, v) + dot(1, 2, 3)), PUT(picked.x), PUT(picked.y), PUT(cell);
                PUT(abs(-picked).y);
            }
            """);
        assertThat(run("opencl", source, Grid.of(1)).results()).startsWith("[10, 31, 6, 5, 2, 5, 0");
    }

    @Test
    void printfTakesCsLengths() throws IOException {
        Files.writeString(folder.resolve("k.c"), """
            #include <offload.h>
            #include <stdio.h>
            OFFLOAD_GRID_KERNEL(k, long long n) {
                printf(n ? "%lld %4zu %.1lf %%lld %llx " : "", n, sizeof n, 0.5, n);
                printf("%" "l" "ld %f %.12lg %g %%" "d\\n", n, n + 1.0, 0.123456789012, 1.5f);
            }
            """);
        ProcessBuilder process = Command.offloadProcess(folder, "run", "k.c", "k", "8589934592", "--device", "opencl");
        process.environment().put("OFFLOAD_OPENCL_LIBRARY", "libOpenCL.so.1");
        assertThat(Command.run(process).out())
                .contains("8589934592    8 0.5 %lld 200000000 8589934592 8589934593.000000 0.123456789012 1.5 %d\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        long double x;                                                           | no long double
        float f(void) { return 1.5L; }                                           | 1.5L is a long double
        int f(long x) { return _Generic(x, int: 1, long long: 2); }              | long long is the same type as long
        int f(int x) { return _Generic(x, int: abs)(x); }                        | put the call into each choice
        int f(void) { return U'x'; }                                             | char32_t
        void f(int n) { printf("%*d", n, n); }                                   | takes no * for a width
        struct s { int low : 3; };                                               | bit-fields
        void f(int n) { int a[n]; }                                              | variable length array
        void f(int (*g)(int));                                                   | pointers to functions
        int f(int n, ...);                                                       | variadic
        int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }                 | f calls itself
        int g(int); int f(int n) { return g(n) * g(n); } int g(int n) { return f(n); } | calls itself
        int counter;                                                             | address space
        OFFLOAD_KERNEL(k, __global int *x) { int *y = x; }                       | address space
        OFFLOAD_KERNEL(k, int) {}                                                | needs a type and a name
        OFFLOAD_KERNEL(k, int n) { OFFLOAD_FOR(i, n) OFFLOAD_FOR(j, n); }        | OFFLOAD_FOR cannot be nested
        OFFLOAD_KERNEL(k) { offload_global_id(0); }                              | an OFFLOAD_KERNEL has no ids
        OFFLOAD_KERNEL(k) { offload_block_sum(1); }                              | an OFFLOAD_KERNEL has no blocks
        int f(void) { return offload_block_sum(1); } OFFLOAD_KERNEL(k) { f(); }  | an OFFLOAD_KERNEL has no blocks
        OFFLOAD_KERNEL(k) { if (1) {                                             | { is never closed
        #include <pthread.h>                                                     | <pthread.h> was not found
        """)
    void whatOpenClCannotDoIsRefusedWithItsPlaceAndCause(String source, String cause) {
        assertThatThrownBy(() -> offload.device("opencl").compile(KernelSource.text("k.c", START + source)))
                .isInstanceOfSatisfying(OffloadException.class, e -> {
                    assertThat(e.code()).isEqualTo(ErrorCode.COMPILE_FAILED);
                    assertThat(e.getMessage().lines().findFirst().orElseThrow()).contains("k.c:3:", cause);
                });
    }
}
