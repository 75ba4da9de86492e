package org.offload4j.runtime.compile.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.KernelSource;

class RedefinedNamesTest {
    private static Set<String> redefined(KernelSource source) {
        return new SourceFiles(source, "").nameGuards().redefined();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        min | static inline float min(float a, float b) { return a; }
        min | static real\\nmin (real a, real b);
        min | const float *min(const float *a, int n);
        min | struct v *min(struct v *a, int n);
        min | static __attribute__((unused)) VECTOR(3) min(v a);
        min | void f(void) { int min(int, int); }
        min | struct ops { float (*min)(float, float); };
        max | #define max(a, b) ((a) > (b) ? (a) : (b))
        max | #define MAKE(T) static T max(T a, T b) { return a; }
        erff | #define MAKE(n, f) float f(float x) { return n; }\\nMAKE((1, 2), erff)
        max | typedef int (*binop)(int, int); int fold(const binop max) { return max(1, 2); }
        max | int f(struct ops *p) { return p->max(1, 2); }
        FLT_MAX | static const float FLT_MAX = 3e38f;
        FLT_MAX | enum { FLT_MAX = 1 };
        offload_block_sum | float offload_block_sum(float x);
        """)
    void findsWhatASourceDefines(String name, String source) {
        assertThat(redefined(KernelSource.text("k.c", source.replace("\\n", "\r\n"))))
                .containsExactly(name);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "float f(float a) { if (a) return min(a, 1); else max(a, 2); return a * min(a, 2) + (float)max(1, a); }",
                "OFFLOAD_KERNEL(min, float max, float *out) { float min = max; *out = min; }",
                "#define LOW min(1, 2)\n#define CLAMP(x) max(x, 0)\n#define TWICE(x) x * min(x, 2)",
                "/* float min(float a); */ // float max(float a);\nchar *text = \"float min(float a);\";",
                "#ifndef FLT_MAX\n#error\n#endif\n#if FLT_DIG == 6\n#endif\nconst float big = FLT_MAX, all[] = {FLT_MIN};",
                "void f(int a) {\n#pragma unroll\nmin(a, 1); }",
                "#define APPLY(name, f) int name(int x) { return f(x, 2); }\nAPPLY(k, max)",
                "struct box { float min, max; }; float clamp(float x, float min, float max);"
            })
    void aUseIsNoDefinition(String source) {
        assertThat(redefined(KernelSource.text("k.c", source))).isEmpty();
    }

    @Test
    void aDefinitionFromOutsideCounts() {
        assertThat(redefined(KernelSource.text("k.c", "").define("min", 1).define("TILE", 2)))
                .containsExactly("min");
    }
}
