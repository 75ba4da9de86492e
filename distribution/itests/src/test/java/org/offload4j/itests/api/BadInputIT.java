package org.offload4j.itests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.offload4j.ErrorCode.CLOSED;
import static org.offload4j.ErrorCode.INVALID_ARGUMENT;
import static org.offload4j.ErrorCode.INVALID_IMAGE;
import static org.offload4j.ErrorCode.NOT_FOUND;
import static org.offload4j.ErrorCode.UNSUPPORTED;
import static org.offload4j.itests.api.WithTestBackend.assertFails;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.BackendInfo;
import org.offload4j.Backends;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.Launch;
import org.offload4j.MemoryKind;
import org.offload4j.Program;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;
import org.offload4j.testbackend.control.TestDriver;

/** Bad input gets one line that names the cause, reaches no driver, and leaves everything working. */
class BadInputIT extends WithTestBackend {
    private static final Grid THREE = Grid.of(3);

    private Kernel saxpy;
    private DeviceBuffer<float[]> x;
    private DeviceBuffer<float[]> y;

    @BeforeEach
    void prepare() {
        saxpy = program.kernel("saxpy");
        x = queue.upload(new float[] {1, 2, 3});
        y = queue.upload(new float[] {10, 20, 30});
    }

    @AfterEach
    void everythingStillWorks() {
        queue.launch(saxpy, THREE, 3, 2, x.asReadOnly(), y);
        assertThat(queue.download(y)).containsExactly(12, 24, 36);
    }

    private static void refused(ThrowingCallable call, ErrorCode code, String... words) {
        List<String> before = TestDriver.names();
        assertFails(call, code, words);
        assertThat(TestDriver.names()).isEqualTo(before);
    }

    @Test
    void arguments() {
        var ints = queue.upload(new int[3]);
        var bytes = device.allocate(12);
        refused(
                () -> queue.launch(saxpy, THREE, 3, 2f, x),
                INVALID_ARGUMENT,
                "saxpy(long n, float a, const float *x, float *y) takes 4 arguments, but got 3");
        refused(
                () -> queue.launch(saxpy, THREE, 3.5, 2f, x, y),
                INVALID_ARGUMENT,
                "argument 1 of saxpy (long n)",
                "3.5");
        refused(() -> queue.launch(saxpy, THREE, 3, 0.1, x, y), INVALID_ARGUMENT, "(float a)", "Double 0.1");
        refused(() -> queue.launch(saxpy, THREE, 3, x, x, y), INVALID_ARGUMENT, "(float a)", "a buffer");
        refused(() -> queue.launch(saxpy, THREE, 3, 2f, new float[3], y), INVALID_ARGUMENT, "DeviceBuffer", "float[]");
        refused(() -> queue.launch(saxpy, THREE, 3, 2f, x, null), INVALID_ARGUMENT, "(float *y)", "null");
        refused(() -> queue.launch(saxpy, THREE, 3, 2f, ints, y), INVALID_ARGUMENT, "(const float *x)", "int[]");
        refused(() -> queue.launch(saxpy, THREE, 3, 2f, bytes, y), INVALID_ARGUMENT, "byte[]", "DeviceBuffer.as");
        refused(() -> queue.launch(saxpy, THREE, 3, 2f, x, y.asReadOnly()), INVALID_ARGUMENT, "read-only");
    }

    @Test
    void anotherDevice() {
        Device other = offload.device("test:1");
        DeviceQueue otherQueue = other.newQueue();
        var foreign = otherQueue.upload(new float[3]);
        refused(
                () -> queue.launch(saxpy, THREE, 3, 2f, foreign, y),
                INVALID_ARGUMENT,
                "argument 3",
                "test:1",
                "test:0");
        refused(() -> queue.download(foreign), INVALID_ARGUMENT, "test:1", "test:0");
        refused(() -> queue.fill(foreign, 0), INVALID_ARGUMENT, "another device");
        refused(() -> otherQueue.launch(saxpy, THREE, 3, 2f, x, y), INVALID_ARGUMENT, "kernel saxpy", "another device");
        refused(() -> otherQueue.copy(x, y), INVALID_ARGUMENT, "neither");
    }

    @Test
    void closedHandles() {
        var gone = queue.upload(new float[3]);
        var view = gone.slice(0, 3);
        var closedView = x.slice(0, 3);
        Launch bound = saxpy.bind(THREE, 3, 2f, gone, y);
        DeviceQueue closedQueue = device.newQueue();
        Program closedProgram = device.compile(Checkout.kernel("api.c"));
        Launch ofClosedProgram = closedProgram.kernel("saxpy").bind(THREE, 3, 2f, x, y);
        var global = closedProgram.global("counter", int[].class);
        Stream.<Runnable>of(gone::close, closedView::close, closedQueue::close, closedProgram::close)
                .forEach(Runnable::run);

        refused(() -> queue.launch(saxpy, THREE, 3, 2f, gone, y), CLOSED, "argument 3 of saxpy");
        refused(() -> queue.launch(bound), CLOSED, "argument 3 of saxpy");
        refused(() -> queue.download(view), CLOSED, "buffer");
        refused(() -> queue.download(closedView), CLOSED, "buffer");
        refused(() -> closedQueue.launch(saxpy, THREE, 3, 2f, x, y), CLOSED, "queue");
        refused(closedQueue::finish, CLOSED, "queue");
        refused(() -> queue.run(ofClosedProgram), CLOSED, "program");
        refused(() -> closedProgram.kernel("saxpy"), CLOSED, "program");
        refused(() -> queue.download(global), CLOSED);
    }

    @Test
    void copies() {
        var two = x.slice(0, 2);
        var constant = program.global("constant", int[].class);
        refused(() -> queue.upload(new float[4], x), INVALID_ARGUMENT, "out of range", "16", "12");
        refused(() -> queue.download(x, new float[2]), INVALID_ARGUMENT, "out of range");
        refused(() -> queue.copy(y, two), INVALID_ARGUMENT, "out of range");
        refused(() -> queue.copy(two, x.slice(1, 2)), INVALID_ARGUMENT, "overlap");
        refused(() -> queue.upload(new int[1], constant), INVALID_ARGUMENT, "read-only");
        refused(() -> queue.fill(x, 0.1), INVALID_ARGUMENT, "float[]", "0.1");
        refused(() -> queue.upload(new Float[1]), INVALID_ARGUMENT, "Float[]");
        refused(
                () -> queue.download(x, MemorySegment.ofArray(new byte[12]).asReadOnly()),
                INVALID_ARGUMENT,
                "read-only");
        MemorySegment freed;
        try (Arena arena = Arena.ofConfined()) {
            freed = arena.allocate(12);
        }
        refused(() -> queue.upload(freed, x), INVALID_ARGUMENT, "closed");
    }

    @Test
    void sizes() {
        var bytes = device.allocate(16);
        refused(() -> device.allocate(-1), INVALID_ARGUMENT, "negative");
        refused(() -> device.allocate(double[].class, 1L << 60), INVALID_ARGUMENT, "overflows");
        refused(() -> device.allocate(String.class, 1), INVALID_ARGUMENT, "String");
        refused(() -> x.slice(2, 2), INVALID_ARGUMENT, "out of range");
        refused(() -> x.slice(-1, 1), INVALID_ARGUMENT, "out of range");
        refused(() -> x.slice(1, Long.MAX_VALUE), INVALID_ARGUMENT, "out of range");
        refused(() -> bytes.slice(1, 8).as(long[].class), INVALID_ARGUMENT, "multiple of 8");
        refused(() -> x.as(long[].class), INVALID_ARGUMENT, "multiple of 8");
        refused(x::segment, UNSUPPORTED, "pinned or shared");
        assertFails(
                () -> device.allocate(Long.MAX_VALUE), ErrorCode.OUT_OF_MEMORY, Long.MAX_VALUE + " bytes requested");
        assertFails(
                () -> device.allocate(byte[].class, 1L << 50, MemoryKind.PINNED), ErrorCode.OUT_OF_MEMORY, "pinned");
    }

    @Test
    void grids() {
        Kernel exact = program.kernel("nothing");
        refused(() -> Grid.covering(-1, 256), INVALID_ARGUMENT, "negative");
        refused(() -> Grid.covering(0, 0), INVALID_ARGUMENT, "bad block");
        refused(() -> queue.launch(saxpy, Grid.of(0), 0, 2f, x), INVALID_ARGUMENT, "4 arguments");
        refused(() -> queue.launch(exact, Grid.covering(0, 4096)), INVALID_ARGUMENT, "1024");
        refused(() -> queue.launch(exact, Grid.of(0, 10).withBlock(1, 4)), INVALID_ARGUMENT, "divide");
        refused(() -> Grid.of(4, -1), INVALID_ARGUMENT, "4x-1x1");
        refused(() -> Grid.of(1L << 32, 1L << 31), INVALID_ARGUMENT, "overflows");
        refused(() -> Grid.of(1L << 30, 1L << 30, 1L << 30), INVALID_ARGUMENT, "overflows");
        refused(() -> THREE.withBlock(0), INVALID_ARGUMENT, "bad block");
        refused(() -> queue.launch(exact, Grid.of(10).withBlock(4)), INVALID_ARGUMENT, "nothing", "divide");
        refused(() -> queue.launch(exact, Grid.of(4096).withBlock(4096)), INVALID_ARGUMENT, "1024");
    }

    @Test
    void names() {
        refused(() -> program.kernel("daxpy"), NOT_FOUND, "no kernel daxpy", "hold, meet, nothing, poke, saxpy");
        refused(() -> program.global("count", int[].class), NOT_FOUND, "constant, counter");
        refused(() -> offload.device("cuda"), NOT_FOUND, "host:0, test:0, test:1");
        refused(() -> offload.device("test:2"), NOT_FOUND, "test:2");
        refused(() -> offload.backends().stop("z80"), NOT_FOUND, "host, opencl, test");
    }

    @Test
    void images(@TempDir Path folder) throws IOException {
        Path image = folder.resolve("api.so");
        String include = "-I" + Checkout.file("device-rtl/include");
        assertThat(Command.run(
                                "cc",
                                "-shared",
                                "-fPIC",
                                include,
                                Checkout.kernel("api.c").toString(),
                                "-o",
                                image.toString())
                        .err())
                .isEmpty();
        byte[] bytes = Files.readAllBytes(image);
        assertThat(device.load(image).kernelNames()).contains("saxpy");

        Files.write(image, Arrays.copyOf(bytes, bytes.length / 2));
        refused(() -> device.load(image), INVALID_IMAGE, "api.so", "truncated");
        bytes[18] = (byte) 251;
        Files.write(image, bytes);
        refused(
                () -> device.load(image),
                INVALID_IMAGE,
                "built for ve",
                "test:0 needs " + device.info().architecture());
        refused(() -> device.load(Checkout.kernel("api.c")), INVALID_IMAGE, "not a");
        refused(() -> device.load(folder.resolve("absent")), NOT_FOUND, "absent");
    }

    @Test
    void jars(@TempDir Path folder) throws IOException {
        Backends backends = offload.backends();
        byte[] host = Files.readAllBytes(Checkout.jar("bundles/host"));
        Path cut = Files.write(folder.resolve("cut.jar"), Arrays.copyOf(host, host.length / 2));
        refused(
                () -> backends.install(Checkout.jar("api-bundle")),
                INVALID_ARGUMENT,
                "not a backend",
                "Offload4j-Backend");
        refused(() -> backends.install(Checkout.kernel("api.c")), INVALID_ARGUMENT, "not a jar");
        refused(() -> backends.install(cut), INVALID_ARGUMENT, "truncated");
        refused(() -> backends.install(folder.resolve("absent.jar")), NOT_FOUND, "absent.jar");
        refused(() -> backends.install("nosuch"), NOT_FOUND, "shipped: host");
        refused(() -> backends.install("host"), INVALID_ARGUMENT, "already installed");
        assertThat(backends.list())
                .filteredOn(backend -> backend.state() != BackendInfo.State.UNAVAILABLE)
                .extracting(backend -> backend.name() + " " + backend.state())
                .containsExactly("host ACTIVE", "test ACTIVE");
    }
}
