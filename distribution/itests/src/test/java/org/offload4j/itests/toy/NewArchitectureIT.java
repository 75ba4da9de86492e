package org.offload4j.itests.toy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.HeapSettings;
import org.offload4j.ImageInfo;
import org.offload4j.KernelFaultException;
import org.offload4j.KernelSource;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.Program;
import org.offload4j.itests.toy.backend.Code;

/** A third party's backend for a new kind of device, used through the public API. */
class NewArchitectureIT {
    /** The macro axis has the name of a parameter in the toy's layer, which it must not disturb. */
    private static final KernelSource SOURCE = KernelSource.text("k.c", """
        #define axis 1
        #include <offload.h>
        #ifndef TOY
        #define TOY 0
        #endif
        OFFLOAD_GLOBAL int calls = 40;
        OFFLOAD_KERNEL(scale, float a, float *x, int n) { OFFLOAD_FOR(i, n) x[i] = a * sqrtf(x[i]) + TOY; }
        OFFLOAD_GRID_KERNEL(rows, int *out) {
            int *cell = malloc(sizeof *cell);
            *cell = offload_global_id(axis);
            out[2 * *cell + offload_global_id(0)] = *cell;
            free(cell);
            offload_atomic_add(&calls, 1);
        }
        OFFLOAD_KERNEL(check, int n) { assert(n > 0); }
        """).define("OFFLOAD_ASSERTIONS", 1);

    private static final float[] ON_THE_TOY = {3, 5, 7};

    @TempDir
    Path folder;

    private final Offload offload = Offload.open();

    @AfterEach
    void close() {
        offload.close();
    }

    private Device install(Code code, String... headers) throws IOException {
        offload.backends().install(ToyBundle.jar(folder, code, headers));
        Device toy = offload.device("toy");
        toy.resetHeap(new HeapSettings(1 << 20, HeapSettings.Allocator.BUMP, false));
        return toy;
    }

    private static float[] scale(Device device, Program program) {
        DeviceQueue queue = device.newQueue();
        DeviceBuffer<float[]> x = queue.upload(new float[] {1, 4, 9});
        queue.launch(program.kernel("scale"), Grid.of(3), 2f, x, 3);
        return queue.download(x);
    }

    private static void assertFails(ThrowingCallable call, ErrorCode code, String words) {
        assertThatExceptionOfType(OffloadException.class)
                .isThrownBy(call)
                .withMessageContaining(words)
                .returns(code, OffloadException::code);
    }

    @ParameterizedTest
    @EnumSource
    void runsKernelsWithTheHeapAndAssertions(Code code) throws IOException {
        Device toy = install(code);
        Program program = toy.compile(SOURCE);
        assertThat(scale(toy, program)).containsExactly(ON_THE_TOY);

        DeviceQueue queue = toy.newQueue();
        DeviceBuffer<int[]> out = toy.allocate(int[].class, 6);
        queue.launch(program.kernel("rows"), Grid.of(2, 3), out);
        assertThat(queue.download(out)).containsExactly(0, 0, 1, 1, 2, 2);
        if (code == Code.ELF) {
            assertThat(queue.download(program.global("calls", int[].class))).containsExactly(46);
        }

        assertFails(
                () -> queue.launch(program.kernel("scale"), Grid.of(1), 2f, out, 3),
                ErrorCode.INVALID_ARGUMENT,
                "float");
        queue.launch(program.kernel("check"), Grid.of(1), 0);
        assertThatThrownBy(queue::finish)
                .isInstanceOf(KernelFaultException.class)
                .hasMessageContainingAll("k.c:15", "n > 0");
    }

    @Test
    void aMachineWithoutTheDeviceBuildsForItAheadOfTime() throws IOException {
        assertFails(() -> offload.images().compile(SOURCE, List.of("toy1")), ErrorCode.INVALID_ARGUMENT, "'toy1'");
        offload.backends().install(ToyBundle.jar(folder, Code.ELF, "Toy-Absent", "true"));
        Path both = Files.write(folder.resolve("both.bin"), offload.images().compile(SOURCE, List.of("toy1", "host")));
        offload.backends().uninstall("toy");

        ImageInfo image = offload.images().inspect(both).getFirst();
        assertThat(image.target()).isEqualTo("toy1 toy-1");
        assertThat(image.kernels()).extracting(ImageInfo.KernelInfo::name).containsExactly("check", "rows", "scale");

        // Both images are shared objects for this CPU, and each would crash the other's backend.
        Device toy = install(Code.ELF);
        Device host = offload.device("host");
        assertThat(scale(toy, toy.load(both))).containsExactly(ON_THE_TOY);
        assertThat(scale(host, host.load(both))).containsExactly(2, 4, 6);
    }

    @Test
    void aReloadMayChangeTheRankButNotTheFormat() throws IOException {
        Device toy = install(Code.OWN);
        Program program = toy.compile(SOURCE);
        assertThat(offload.defaultDevice().id()).isEqualTo("toy:0");

        Path otherName = ToyBundle.jar(folder, Code.OWN, "Toy-Format", "toy-2");
        assertFails(
                () -> offload.backends().reload("toy", otherName),
                ErrorCode.BACKEND_FAILURE,
                "it takes toy:0 for toy1 toy-2, not toy1 toy-1");
        Path source = ToyBundle.jar(folder, Code.SOURCE);
        assertFails(() -> offload.backends().reload("toy", source), ErrorCode.BACKEND_FAILURE, "toy-1 source, not");
        assertThat(scale(toy, program)).containsExactly(ON_THE_TOY);

        offload.backends().reload("toy", ToyBundle.jar(folder, Code.OWN, "Toy-Rank", "-1"));
        assertThat(scale(toy, program)).containsExactly(ON_THE_TOY);
        assertThat(offload.defaultDevice().id()).isNotEqualTo("toy:0");
    }

    @Test
    void aMalformedFormatKeepsTheBackendOut() {
        assertFails(
                () -> install(Code.OWN, "Toy-Format", "two words"),
                ErrorCode.BACKEND_FAILURE,
                "'two words' is not a name for a code format");
    }
}
