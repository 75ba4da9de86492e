package org.offload4j.runtime.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.KernelSource;
import org.offload4j.OffloadException;
import org.offload4j.runtime.compile.KernelCompiler;

class ImageTest {
    private static final String SOURCE = """
            #include <offload.h>
            typedef float real;
            struct point { int x, y; };
            #define SIZES size_t n, uint16_t m
            OFFLOAD_GLOBAL float scale = 2;
            OFFLOAD_GLOBAL long zeros[100];
            OFFLOAD_GLOBAL const int table[3] = {1, 2, 3};
            OFFLOAD_GLOBAL float *const pointer = &scale;
            int hidden;
            OFFLOAD_KERNEL(none) {}
            OFFLOAD_KERNEL(also_none, void) {}
            OFFLOAD_KERNEL(numbers, SIZES, const real a, bool b, long long c, unsigned char d, double e) {}
            OFFLOAD_GRID_KERNEL(pointers, void *a, __global const real *restrict b, real *const c, volatile int d[4],
                                struct point const *e, struct point *const f, const void *g, const float **h) {}
            """;

    private static byte[] bytes;

    @BeforeAll
    static void compile() {
        bytes = compile(SOURCE, System.getenv());
    }

    private static byte[] compile(String source, Map<String, String> environment) {
        return new KernelCompiler(environment).compile(KernelSource.text("k.c", source), "host");
    }

    @Test
    void readsSignaturesAsTheCompilerSawThem() {
        Map<String, KernelSymbol> kernels = parse("k", bytes).kernels();
        assertThat(kernels.values().stream().map(KernelSymbol::declaration))
                .containsExactly(
                        "also_none()",
                        "none()",
                        "numbers(unsigned long n, unsigned short m, float a, bool b, long c, unsigned char d, double e)",
                        "pointers(void *a, const float *b, float *c, int *d, const void *e, void *f, const void *g, void *h)");
        assertThat(kernels.get("numbers").exactGrid()).isFalse();
        assertThat(kernels.get("pointers").exactGrid()).isTrue();
    }

    @Test
    void readsGlobalsAndKnowsWhichCannotBeWritten() {
        assertThat(parse("k", bytes).globals().values())
                .containsExactly(
                        new GlobalSymbol("pointer", 8, true, true),
                        new GlobalSymbol("scale", 4, false, false),
                        new GlobalSymbol("table", 12, true, false),
                        new GlobalSymbol("zeros", 800, false, false));
    }

    @Test
    void takesSixtyFourParameters() {
        String list = IntStream.range(0, 64).mapToObj(i -> "int p" + i).collect(Collectors.joining(", "));
        byte[] image = compile("#include <offload.h>\nOFFLOAD_KERNEL(k, " + list + ") {}", System.getenv());
        assertThat(parse("k", image).kernels().get("k").declaration()).isEqualTo("k(" + list + ")");
    }

    @ParameterizedTest
    @ValueSource(strings = {"struct s", "vector", "long double", "__int128"})
    void aParameterThatIsNoNumberOrPointerIsRefusedInOneLine(String type) {
        String source = """
            #include <offload.h>
            struct s { long a; };
            typedef float vector __attribute__((vector_size(16)));
            OFFLOAD_KERNEL(k, int n, %s value) {}
            """.formatted(type);
        assertThatThrownBy(() -> compile(source, System.getenv()))
                .hasMessageMatching(".* did not compile: .*parameter.* is not a number, a bool or a pointer; .*");
    }

    @Test
    void refusesEveryTruncation() {
        for (int length = 0; length < bytes.length; length += length < 200 || length > bytes.length - 200 ? 1 : 37) {
            byte[] cut = Arrays.copyOf(bytes, length);
            assertThatThrownBy(() -> parse("cut.so", cut))
                    .isInstanceOf(OffloadException.class)
                    .hasMessageMatching("cut.so is not a usable image: it is (truncated|empty|not an ELF).*");
        }
    }

    @Test
    void loopsDoNotNest() {
        String source =
                "#include <offload.h>\nOFFLOAD_KERNEL(k, int *o) { OFFLOAD_FOR(i, 3) OFFLOAD_FOR(j, 3) o[i] = j; }";
        assertThatThrownBy(() -> compile(source, System.getenv())).hasMessageContaining("cannot be nested");
    }

    @Test
    void aLoopKernelHasNoIds() {
        String source = "#include <offload.h>\nOFFLOAD_KERNEL(k, int *o) { o[offload_global_id(0)] = 1; }";
        assertThatThrownBy(() -> compile(source, System.getenv())).hasMessageContaining("has no ids");
    }

    @Test
    void onlyCodeThatIsUsedLeavesAMark() {
        Function<String, Set<Image.Mark>> marks = body -> parse(
                        "k",
                        compile(
                                "#include <offload.h>\nOFFLOAD_GRID_KERNEL(k, void **p) {" + body + ";}",
                                System.getenv()))
                .marks();
        assertThat(marks.apply("")).isEmpty();
        assertThat(marks.apply("*p = malloc(1)")).containsExactly(Image.Mark.USES_HEAP);
        assertThat(marks.apply("free(*p)")).containsExactly(Image.Mark.USES_HEAP);
        assertThat(marks.apply("assert(*p)")).containsExactly(Image.Mark.MAY_ASSERT);
        assertThat(marks.apply("offload_barrier()")).containsExactly(Image.Mark.MAY_FAULT);
    }

    private static Image parse(String name, byte[] file) {
        return ImageFile.parse(name, file).images().getFirst();
    }
}
