package org.offload4j.itests.vendors;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.KernelSource;
import org.offload4j.Launch;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.Program;
import org.offload4j.ReloadOptions;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;

/** Kernels that were written for OpenCL alone run unedited, here on PoCL. */
class PlainOpenClIT {
    private static final String LIBRARY = "libOpenCL.so.1";
    private static final Path TEXTBOOK = Checkout.kernel("textbook.cl");

    private static Offload offload;
    private static Program program;
    private static DeviceQueue queue;

    @BeforeAll
    static void open() {
        Command.assumePresent(Path.of("/etc/OpenCL/vendors/pocl.icd"));
        System.setProperty("offload4j.opencl.library", LIBRARY);
        offload = Offload.open();
        program = offload.device("opencl").compile(TEXTBOOK);
        queue = offload.device("opencl").newQueue();
    }

    @AfterAll
    static void close() {
        System.clearProperty("offload4j.opencl.library");
        if (offload != null) {
            offload.close();
        }
    }

    private static void assertRefused(ErrorCode code, String message, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        OffloadException.class, e -> assertThat(e.code()).isEqualTo(code))
                .hasMessageContaining(message);
    }

    private static void assertInvalid(String message, ThrowingCallable call) {
        assertRefused(ErrorCode.INVALID_ARGUMENT, message, call);
    }

    @Test
    void givesTheDriversWarningsAndTakesFastMath() {
        KernelSource source = KernelSource.text("k.cl", """
            #warning unfinished
            kernel void k(global int *fast) { *fast = OFFLOAD_FAST_MATH; }
            """).fastMath();
        // The second may come from the driver's cache.
        for (int i = 0; i < 2; i++) {
            try (Program careless = queue.device().compile(source);
                    var fast = queue.upload(new int[1])) {
                assertThat(careless.warnings()).singleElement().asString().contains("k.cl:1:", "unfinished");
                queue.run(careless.kernel("k"), Grid.of(1), fast);
                assertThat(queue.download(fast)).containsExactly(1);
            }
        }
        assertThat(program.warnings()).isEmpty();
    }

    @Test
    void aliasesStandForTheirTypes() {
        assertThat(program.kernel("multiply").parameters())
                .hasToString("[unsigned int n, float factor, const float *a, const float *b, float *c,"
                        + " local float *a_tile, local float *b_tile]");
        assertThat(program.kernel("distances").parameters())
                .hasToString("[const void *places, bytes[8] from, int sign, float *squares]");
        assertThat(program.kernel("tint").parameters())
                .hasToString("[void *image, uchar4 mask, float4 gain, float3 lift, int2 range]");
        assertThat(program.kernel("step").parameters()).hasToString("[void *anything]");
    }

    @Test
    void aTiledProductHasTwoLocalArraysAlsoAfterAReload() {
        int n = 12;
        float[] a = new float[n * n];
        float[] b = new float[n * n];
        float[] expected = new float[n * n];
        Random random = new Random(1);
        for (int i = 0; i < n * n; i++) {
            a[i] = random.nextInt(10);
            b[i] = random.nextInt(10);
        }
        for (int i = 0; i < n * n; i++) {
            for (int k = 0; k < n; k++) {
                expected[i] += 0.5f * a[i / n * n + k] * b[k * n + i % n];
            }
        }
        var c = queue.upload(new float[n * n]);
        Launch launch = program.kernel("multiply")
                .bind(Grid.of(n, n).withBlock(4, 4), n, 0.5, queue.upload(a), queue.upload(b), c, 64, 64);

        queue.launch(launch);
        assertThat(queue.download(c)).containsExactly(expected);

        queue.fill(c, 0);
        offload.backends().reload("opencl", ReloadOptions.DEFAULT);
        queue.run(launch);
        assertThat(queue.download(c)).containsExactly(expected);
    }

    @Test
    void eachLocalArrayHasItsOwnSize() {
        int width = 200;
        int rows = 9;
        byte[] wall = new byte[rows * width];
        new Random(2).nextBytes(wall);
        int[] expected = new int[width];
        for (int y = 0; y < rows; y++) {
            int[] above = expected.clone();
            for (int x = 0; x < width; x++) {
                int beside = Math.min(above[Math.max(x - 1, 0)], above[Math.min(x + 1, width - 1)]);
                expected[x] = Byte.toUnsignedInt(wall[y * width + x]) + Math.min(above[x], beside);
            }
        }
        Kernel descend = program.kernel("descend");
        Grid grid = Grid.of(width).withBlock(width);
        var bytes = queue.upload(wall);
        var cost = queue.upload(new int[width]);

        queue.run(descend, grid, 4 * width, rows, width, bytes, 4L * width, cost);

        assertThat(queue.download(cost)).containsExactly(expected);
        assertInvalid(
                "argument 3 of descend (local unsigned char *row): expected its size in bytes, at least 1, but got the Integer 0",
                () -> descend.bind(grid, 4, rows, 0, bytes, 4, cost));
        assertInvalid("but got a buffer", () -> descend.bind(grid, cost, rows, 1, bytes, 4, cost));
        int most = Integer.MAX_VALUE;
        assertInvalid("bytes of local memory, not 4294967424", () -> descend.bind(grid, most, 1, 1, bytes, most, cost));
        assertInvalid("each takes its size", () -> descend.bind(grid.withSharedBytes(8), 4, 1, 1, bytes, 4, cost));
    }

    @Test
    void structuresArriveWithTheirPadding() {
        var results = queue.upload(new float[4]);
        var places = queue.upload(new float[] {4, 6, 1, 2});
        Kernel distances = program.kernel("distances");
        queue.launch(distances, Grid.of(2), places, MemorySegment.ofArray(new float[] {1, 2}), 1, results);
        queue.launch(distances, Grid.of(2), places, MemorySegment.ofArray(new float[2]), -1, results.slice(2, 2));
        assertThat(queue.download(results)).containsExactly(25, 0, -52, -5);

        try (Arena arena = Arena.ofConfined()) {
            MemorySegment sheet = arena.allocate(24, 8);
            sheet.set(JAVA_BYTE, 0, (byte) 100);
            sheet.set(JAVA_FLOAT, 4, 0.25f);
            sheet.set(JAVA_SHORT, 8, (short) 2);
            sheet.set(JAVA_LONG, 16, 4);
            queue.launch(program.kernel("conduct"), Grid.of(8), sheet, places, results);
        }
        assertThat(queue.download(results)).containsExactly(104.5f, 105.5f, 101.25f, 101.75f);

        Structures.assertArrive(offload, queue.device(), queue.device().compile(Checkout.kernel("structures.cl")));
    }

    @Test
    void vectorsArriveAndAWrongSegmentIsRefused() {
        Kernel tint = program.kernel("tint");
        var image = queue.upload(new int[] {0x04030201, 0x04030201});
        MemorySegment mask = MemorySegment.ofArray(new byte[] {-1, 0, -1, -1});
        MemorySegment gain = MemorySegment.ofArray(new float[] {2, 2, 3, 100});
        MemorySegment lift = MemorySegment.ofArray(new float[] {1, 5, 1, 0});
        MemorySegment range = MemorySegment.ofArray(new int[] {1, 2});
        Grid grid = Grid.of(2);

        queue.run(tint, grid, image, mask, gain, lift, range);

        assertThat(queue.download(image)).containsExactly(0x04030201, 0xff0a0503);
        assertInvalid(
                "(float3 lift): expected a MemorySegment of 16 bytes, but got a segment of 12 bytes",
                () -> tint.bind(grid, image, mask, gain, lift.asSlice(0, 12), range));
        assertInvalid("of 4 bytes, but got the Integer 1", () -> tint.bind(grid, image, 1, gain, lift, range));
        assertInvalid("of 4 bytes, but got null", () -> tint.bind(grid, image, null, gain, lift, range));
        MemorySegment stale;
        try (Arena arena = Arena.ofConfined()) {
            stale = arena.allocate(4);
        }
        assertInvalid("arena is closed", () -> tint.bind(grid, image, stale, gain, lift, range));
    }

    @Test
    void aPointerToAnAliasTakesItsOwnTypeOrBytes() {
        Kernel distances = program.kernel("distances");
        MemorySegment from = MemorySegment.ofArray(new float[] {3, 4});
        var places = queue.upload(new float[2]);
        var bytes = queue.device().allocate(4);

        queue.run(distances, Grid.of(1), places, from, 1, bytes);

        assertThat(queue.download(bytes.as(float[].class))).containsExactly(25);
        assertInvalid(
                "the buffer holds double[]",
                () -> distances.bind(Grid.of(1), places, from, 1, queue.upload(new double[1])));
    }

    @Test
    void whatCannotBePassedIsRefusedByName() {
        ErrorCode code = ErrorCode.UNSUPPORTED;
        assertRefused(code, "picture has the type image2d_t", () -> program.kernel("takes_an_image"));
        assertRefused(code, "how has the type lookup", () -> program.kernel("takes_a_sampler"));
        assertRefused(code, "bytes that the device takes", () -> program.kernel("takes_too_much"));
    }

    @Test
    void aLaterMacroDoesNotChangeAnAlias() {
        Program late = queue.device().compile(KernelSource.text("late.cl", """
            typedef float real;
            kernel void k(real a, global real *x) {}
            #define real double"""));
        assertThat(late.kernel("k").parameters()).hasToString("[float a, float *x]");
    }

    @Test
    void anAliasThatIsHiddenAtTheEndOfTheSourceStopsOnlyItsOwnKernel() {
        Program odd = queue.device().compile(KernelSource.text("odd.cl", """
            typedef int number;
            kernel void by_value(number n) {}
            kernel void by_pointer(global number *n) {}
            #pragma GCC poison number"""));
        assertThat(odd.kernel("by_pointer").parameters()).hasToString("[void *n]");
        assertRefused(ErrorCode.UNSUPPORTED, "n has the type number", () -> odd.kernel("by_value"));
    }

    @Test
    void aProbeForAHeaderSeesTheUsersFolders(@TempDir Path folder) throws IOException {
        Path source = Files.writeString(folder.resolve("k.cl"), """
            #ifndef __has_include
            #define __has_include(name) 0
            #endif
            #if __has_include("near.h") && __has_include( <sub/far-away.h> )
            kernel void with(void) {}
            #else
            kernel void without(void) {}
            #endif
            #if defined(NAME)
            #if __has_include(NAME)
            #endif
            #endif
            """.replace("\n", "\r\n"));
        Path headers = Files.createDirectories(folder.resolve("headers/sub"));
        KernelSource probing = KernelSource.file(source).include(headers.getParent());
        Files.createFile(headers.resolve("far-away.h"));
        assertThat(queue.device().compile(probing).kernelNames()).containsExactly("without");
        Files.createFile(folder.resolve("near.h"));
        assertThat(queue.device().compile(probing).kernelNames()).containsExactly("with");
        assertRefused(
                ErrorCode.COMPILE_FAILED,
                "has_include_needs_a_literal_name",
                () -> queue.device().compile(probing.define("NAME", "\"near.h\"")));
    }

    @Test
    void aKernelOfOffloadHStatesItsRuleForStructures() {
        KernelSource source = KernelSource.text(
                "k.c", "#include <offload.h>\nstruct s { long a; };\nOFFLOAD_KERNEL(k, struct s value) {}");
        assertThatThrownBy(() -> queue.device().compile(source).kernel("k"))
                .hasMessageMatching(".*value is not a number, a bool or a pointer; .*");
    }

    @Test
    void theCommandLineTakesEveryForm(@TempDir Path folder) {
        String run = "run " + TEXTBOOK + " --device opencl ";
        ProcessBuilder process = Command.offloadProcess(
                folder,
                "-c",
                String.join(
                        "; ",
                        run + "multiply 2 0.5 1,2,3,4 2,0,0,4 zeros:4 16 16 --grid 2x2 --block 2x2",
                        run + "conduct char:100,float:0.25,short:2,long:4 4,6,1,2 zeros:4",
                        run + "tint 1,2,3,4 255,0,255,255 [2 2 3 100] 1,5,1 0,1",
                        run + "conduct char:100,float:0.25,short:2,int:4 4,6,1,2 zeros:4"));
        process.environment().put("OFFLOAD_OPENCL_LIBRARY", LIBRARY);
        Command result = Command.run(process);
        assertThat(result.out().lines())
                .containsExactly(
                        "c = [1.0, 4.0, 3.0, 8.0]",
                        "after = [104.5, 105.5, 101.25, 101.75]",
                        "image = [3, 5, 10, 255]");
        assertThat(result.err()).containsSubsequence("argument 1 of conduct (bytes[24] sheet)", "has 16 bytes, not 24");
    }
}
