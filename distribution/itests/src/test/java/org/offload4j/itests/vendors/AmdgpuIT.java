package org.offload4j.itests.vendors;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongBiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceLostException;
import org.offload4j.DeviceQueue;
import org.offload4j.Event;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.Launch;
import org.offload4j.MemoryKind;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.Program;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;
import org.offload4j.itests.support.SystemProperty;
import org.offload4j.itests.support.Vendor;

class AmdgpuIT extends OverStandIn {
    private static final int QUEUE_ERROR = 1;
    private static final int MEMORY_FAULT = 2;
    private static final Path SAXPY = Checkout.file("distribution/stand-ins/target/saxpy.hsaco");
    private static final Path CLANG = Checkout.file("distribution/stand-ins/clang.sh");

    AmdgpuIT() {
        super(Vendor.AMDGPU);
    }

    @BeforeAll
    static void needsHeaders() {
        Command.assumePresent(Path.of("/usr/include/hsa/hsa_ext_amd.h"));
    }

    @Override
    List<String> callsThatMustBeReached() {
        return List.of(
                "hsa_init",
                "hsa_amd_agents_allow_access",
                "hsa_queue_create",
                "hsa_signal_create",
                "hsa_executable_freeze",
                "hsa_amd_memory_async_copy",
                "hsa_amd_profiling_get_dispatch_time",
                "hsa_queue_destroy",
                "hsa_signal_destroy",
                "hsa_code_object_reader_destroy",
                "hsa_amd_memory_unlock",
                "hsa_shut_down");
    }

    @Test
    void passesTheSelfTestAndSkipsNothing() {
        assertThat(selfTest()).doesNotContain("UNSUPPORTED");
    }

    @Test
    void structuresArriveByValue() {
        Command.succeed(
                folder,
                CLANG + " -O2 --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -mcode-object-version=5 -o k.hsaco",
                Checkout.kernel("structures.cl"));
        Structures.assertArrive(offload, device(0), device(0).load(folder.resolve("k.hsaco")));
    }

    @Test
    void declarationsMatchTheHeaders() throws Exception {
        StringBuilder preamble = new StringBuilder("""
            #include <hsa/hsa_ext_amd.h>
            #define PACKET_BYTES sizeof(hsa_kernel_dispatch_packet_t)
            #define EVENT_BYTES sizeof(hsa_amd_event_t)
            #define EVENT_VIRTUAL_ADDRESS offsetof(hsa_amd_event_t, memory_fault.virtual_address)
            """);
        Map.of(
                        "QUEUE hsa_queue_t",
                        "base_address doorbell_signal size",
                        "BARRIER hsa_barrier_and_packet_t",
                        "dep_signal completion_signal",
                        "DISPATCH hsa_kernel_dispatch_packet_t",
                        "setup workgroup_size_x grid_size_x private_segment_size group_segment_size kernel_object kernarg_address completion_signal")
                .forEach((type, fields) -> Stream.of(fields.split(" "))
                        .forEach(field -> preamble.append("#define %s offsetof(%s, %s)\n"
                                .formatted(
                                        type.replaceAll(" .*", "_") + field.toUpperCase(Locale.ROOT),
                                        type.replaceAll(".* ", ""),
                                        field))));
        Declarations.assertMatch(
                folder,
                vendor.jar(),
                "org.offload4j.amdgpu.HsaFunction",
                "org.offload4j.amdgpu.Hsa",
                preamble.toString(),
                Path.of("/usr/include/hsa"));
    }

    /** The real library gets as far as hsa_init only if it has every function. */
    @Test
    void theRealLibraryWithoutAGpuGivesTheRealReason() {
        assumeTrue(!Files.exists(Path.of("/dev/kfd")));
        assertThat(reasonWith("libhsa-runtime64.so.1")).contains("there is no /dev/kfd");
        driver.set("gpus", 0);
        assertThat(restart().detail()).isEqualTo("the HSA runtime finds no usable GPU");
    }

    @Test
    void theStandInRejectsEveryTrap() {
        commitTraps(SAXPY);
    }

    @Test
    void ourPacketAndArgumentsAreThoseOfLlvmsPlugin() throws IOException {
        Path theirs = folder.resolve("theirs");

        assertThat(runLlvm(
                        SAXPY,
                        Map.of(
                                "STAND_IN_DUMP",
                                theirs.toString(),
                                "STAND_IN_FOR_LLVM",
                                "1",
                                "LIBOMPTARGET_AMDGPU_MAX_ASYNC_COPY_BYTES",
                                "0")))
                .isEqualTo(new Command(0, "12 24 36\n", ""));
        // The one difference: the barrier bit orders our kernels, where LLVM puts a barrier packet between two.
        assertThat(packetOf(SAXPY, ""))
                .contains("hidden_group_size_x@36=64")
                .isEqualTo(Files.readString(theirs).replace("barrier=0", "barrier=1"));
    }

    @Test
    void aChosenStackSizeReachesThePacketOfAKernelWithADynamicStack() throws IOException {
        Files.writeString(folder.resolve("k.cl"), """
            kernel void saxpy(int n, float a, global const float *x, global float *y) {
                    *(private volatile float *) __builtin_alloca(4 * n) = a;
                }
            """);
        Command.succeed(folder, CLANG + " --target=amdgcn-amd-amdhsa -nogpulib -mcpu=gfx90a -O0 -o k.hsaco k.cl");
        assertThat(packetOf(folder.resolve("k.hsaco"), ""))
                .contains("private_segment_size=16384\n")
                .as("another compiler's kernel would expect ROCm's own kind of buffer")
                .containsPattern("hidden_hostcall_buffer@\\d+=0\n");
        assertThat(packetOf(folder.resolve("k.hsaco"), "40K")).contains("private_segment_size=40960\n");
        assertThat(packetOf(SAXPY, "40K")).contains("private_segment_size=0\n");
    }

    @Test
    void aStackBeyondTheRuntimesLimitIsRefusedAndTheDeviceLivesOn() {
        String source = """
            OFFLOAD_KERNEL(dynamic, int *n) { volatile int a[*n]; a[n[1]] = 7; *n = a[n[1]]; }
            OFFLOAD_KERNEL(fixed, int *n) { *n = 7; }
            """;
        Map.of(0, 131_056, 1, 262_112).forEach((ordinal, limit) -> {
            withStackSize(limit, () -> assertStoresSeven(device(ordinal), source, "dynamic"));
            withStackSize(limit + 1, () -> {
                assertThatThrownBy(() -> assertStoresSeven(device(ordinal), source, "dynamic"))
                        .isExactlyInstanceOf(OffloadException.class)
                        .hasMessageContainingAll("kernel dynamic ", "allows " + limit, "stack.size");
                assertStoresSeven(device(ordinal), source, "fixed");
            });
        });
    }

    /** Clang's own limit for this GPU is 24 bytes higher than the runtime's. */
    @Test
    void soIsAFixedStackBeyondIt() {
        String source = """
            OFFLOAD_KERNEL(large, int *n) { volatile int a[65529]; a[n[1]] = 7; *n = a[n[1]]; }
            """;
        assertThatThrownBy(() -> assertStoresSeven(device(1), source, "large"))
                .hasMessageContainingAll("kernel large needs a stack of 2621", "allows 262112")
                .hasMessageNotContaining("stack.size");
    }

    private void withStackSize(int bytes, Runnable test) {
        offload.close();
        try (var _ = SystemProperty.set("stack.size", bytes)) {
            offload = Offload.open();
            test.run();
        }
    }

    /** Builds with the stand-in's clang.sh, once for each processor, so that the stand-in can run the result. */
    private Program load(Device device, String source) {
        String processor = device.info().architecture();
        if (!Files.exists(folder.resolve(processor))) {
            try {
                Files.writeString(folder.resolve("k.c"), "#include <offload.h>\n" + source);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            Command.succeed(
                    folder,
                    CLANG + " -O2 -ffreestanding -nogpulib -nostdlib --target=amdgcn-amd-amdhsa k.c -o " + processor,
                    "-mcpu=" + processor,
                    "-I" + Checkout.file("device-rtl/include"));
        }
        return device.load(folder.resolve(processor));
    }

    private void assertStoresSeven(Device device, String source, String kernel) {
        DeviceQueue queue = device.newQueue();
        var n = queue.upload(new int[] {4, 0});
        queue.launch(load(device, source).kernel(kernel), ONE, n);
        assertThat(queue.download(n)).startsWith(7);
    }

    @Test
    void aGfx12HasSixteenBitsForABlocksIdInYAndZ() {
        driver.set("gfx12", 1);
        restart();
        String source = """
            OFFLOAD_GRID_KERNEL(k, long *highest) { offload_atomic_max(highest, offload_block_id(1) + offload_block_id(2)); }
            """;
        ToLongBiFunction<Device, Grid> highestId = (device, grid) -> {
            DeviceQueue queue = device.newQueue();
            var highest = queue.upload(new long[1]);
            queue.launch(load(device, source).kernel("k"), grid.withBlock(1), highest);
            return queue.download(highest)[0];
        };
        assertThat(device(1).info().architecture()).isEqualTo("gfx1201");
        assertThat(highestId.applyAsLong(device(1), Grid.of(1, 65_536))).isEqualTo(65_535);
        for (Grid grid : List.of(Grid.of(1, 65_537), Grid.of(1, 1, 65_537))) {
            assertThat(highestId.applyAsLong(device(0), grid)).isEqualTo(65_536);
            assertThatThrownBy(() -> highestId.applyAsLong(device(1), grid))
                    .hasMessageContaining("by 65536 by 65536 blocks");
        }
    }

    /** The last pinned buffer lies at an offset in its chunk, and the first has a chunk of its own. */
    @Test
    void aCopyBetweenPinnedAndSharedMemoryUsesTheHostsAddresses() {
        DeviceQueue queue = device(0).newQueue();
        var large = device(0).allocate(int[].class, 1 << 20, MemoryKind.PINNED).slice(1000, 3);
        var shared = device(0).allocate(int[].class, 3, MemoryKind.SHARED);
        var small = device(0).allocate(int[].class, 10, MemoryKind.PINNED).slice(7, 3);
        large.segment().copyFrom(MemorySegment.ofArray(new int[] {1, 2, 3}));
        queue.copy(large, shared);
        queue.copy(shared, small).await();
        assertThat(small.segment().toArray(JAVA_INT)).containsExactly(1, 2, 3);
    }

    /** What the driver is given for a launch of saxpy in a new process. */
    private String packetOf(Path image, String stackSize) throws IOException {
        Path dump = folder.resolve("ours");
        ProcessBuilder run = Command.offloadProcess(
                folder,
                "run",
                image.toString(),
                "saxpy",
                "3",
                "2.0",
                "zeros:12",
                "zeros:12",
                "--grid",
                "256",
                "--block",
                "64");
        run.environment()
                .putAll(Map.of(
                        "OFFLOAD_AMDGPU_LIBRARY",
                        vendor.library().toString(),
                        "STAND_IN_DUMP",
                        dump.toString(),
                        "LIBOMPTARGET_STACK_SIZE",
                        stackSize));
        assertThat(Command.run(run).err()).isEmpty();
        return Files.readString(dump);
    }

    @Test
    void eachGpuGetsItsOwnImageInEveryVersion() throws IOException {
        assertThat(device(1).info().identity()).isEqualTo("node 2, bus 300");
        assertThatThrownBy(() -> device(1).load(SAXPY))
                .hasMessageEndingWith("was built for gfx90a, but amdgpu:1 needs gfx1100");
        for (String flags : List.of(
                "-mcpu=gfx90a:xnack- -mcode-object-version=4",
                "-mcpu=gfx90a -O0 -mcode-object-version=5",
                "-mcpu=gfx90a:sramecc+ -mcode-object-version=6")) {
            Command.succeed(
                    folder,
                    CLANG + " --target=amdgcn-amd-amdhsa -nogpulib -o k.hsaco " + flags,
                    vendor.sources().resolveSibling("kernels/saxpy.cl"));
            DeviceQueue queue = device(0).newQueue();
            var y = queue.upload(new float[] {1, 2});
            queue.launch(device(0).load(folder.resolve("k.hsaco")).kernel("saxpy"), Grid.of(2), 2, 3f, y, y);
            assertThat(queue.download(y)).containsExactly(4, 8);
        }
    }

    @Test
    void manyQueuesShareAFewRingsAndAFullRingHoldsNoOneUp() {
        Kernel saxpy = saxpy(device(0));
        List<DeviceQueue> queues = Stream.generate(device(0)::newQueue).limit(9).toList();
        driver.set("paused", 1);
        List<DeviceBuffer<float[]>> sums = new ArrayList<>();
        for (DeviceQueue queue : queues) {
            var one = queue.upload(new float[] {1});
            sums.add(queue.upload(new float[] {0}));
            IntStream.range(0, 200).forEach(i -> queue.launch(saxpy, ONE, 1, 1f, one, sums.getLast()));
        }
        driver.set("paused", 0);
        IntStream.range(0, 9)
                .forEach(i -> assertThat(queues.get(i).download(sums.get(i))).containsExactly(200));
        assertThat(driver.calls("hsa_queue_create")).isEqualTo(4);
    }

    @Test
    void inASteadyStateALaunchCreatesAndAllocatesNothing() {
        DeviceQueue queue = device(0).newQueue();
        var y = device(0).allocate(float[].class, 1);
        Launch launch = saxpy(device(0)).bind(ONE, 1, 0f, y, y);
        queue.run(launch);
        long calls = driver.calls();
        IntStream.range(0, 300).forEach(i -> queue.run(launch));
        assertThat(driver.calls())
                .as("calls other than those on signals' values and rings")
                .isEqualTo(calls);
    }

    @Test
    void theTeardownGoesQueuesSignalsExecutablesReadersMemoryShutdown() {
        assertSaxpyWorks(device(0));
        driver.set("order", 0);
        driver.failNext("hsa_signal_destroy", vendor.someError);
        assertThatThrownBy(() -> offload.backends().stop("amdgpu")).hasMessageContaining("hsa_signal_destroy");
        assertThat(driver.get("order")).isEqualTo(123_456);
    }

    /** Queues a kernel that dies, with work behind it on its own queue and on another. */
    private List<CompletableFuture<Void>> waitersBehind(String option, int death) {
        DeviceQueue first = device(0).newQueue();
        DeviceQueue second = device(0).newQueue();
        Kernel saxpy = saxpy(device(0));
        driver.set("paused", 1);
        driver.set(option, death);
        var y = first.upload(new float[1]);
        second.waitFor(first.launch(saxpy, ONE, 1, 1f, y, y));
        IntStream.range(0, 100).forEach(i -> first.launch(saxpy, ONE, 1, 1f, y, y));
        List<Event> last = List.of(first.fill(y, 1f), second.fill(device(0).allocate(1 << 20), 1));
        driver.set("paused", 0);
        return last.stream()
                .map(event -> event.toCompletionStage().toCompletableFuture())
                .toList();
    }

    private static void assertLost(CompletableFuture<Void> waiter, String... words) {
        assertThatThrownBy(waiter::join)
                .cause()
                .isInstanceOf(DeviceLostException.class)
                .hasMessageContainingAll(words);
    }

    @Test
    void aQueueErrorFailsTheWaitersAndARestartRecovers() {
        waitersBehind("next_kernel", QUEUE_ERROR)
                .forEach(waiter -> assertLost(waiter, "HSA_STATUS_ERROR_EXCEPTION", "restarting the backend"));
        assertSaxpyWorks(device(1));
        restart();
        assertSaxpyWorks(device(0));
    }

    @Test
    void aQueueErrorReachesAWaiterWhoseCopyIsStuckBehindAnothers() {
        DeviceQueue dying = device(0).newQueue();
        DeviceQueue other = device(0).newQueue();
        var y = device(0).allocate(float[].class, 1);
        Kernel saxpy = saxpy(device(0));
        driver.set("paused", 1);
        driver.set("next_kernel", QUEUE_ERROR);
        dying.launch(saxpy, ONE, 1, 1f, y, y);
        dying.fill(y, 1);
        Event stuck = other.fill(device(0).allocate(1), 1);
        driver.set("paused", 0);
        assertThatThrownBy(stuck::await).isInstanceOf(DeviceLostException.class);
    }

    @Test
    void aFillThatFailsHalfWayFailsAnotherQueueThatWaitsForIt() {
        driver.failCall("hsa_amd_memory_async_copy", 3, vendor.someError);
        assertAWaitForAFillIsLost("hsa_amd_memory_async_copy");
    }

    @Test
    void soDoesACopyThatFailsLaterThoughNoOnePollsItsQueue() {
        driver.set("next_copy", 1);
        assertAWaitForAFillIsLost("a copy failed");
    }

    private void assertAWaitForAFillIsLost(String cause) {
        DeviceQueue filling = device(0).newQueue();
        DeviceQueue waiting = device(0).newQueue();
        driver.set("paused", 1);
        assertThatThrownBy(() -> {
                    try {
                        waiting.waitFor(filling.fill(device(0).allocate(1 << 20), 1));
                    } finally {
                        driver.set("paused", 0);
                    }
                    waiting.mark().await(Duration.ofSeconds(20));
                })
                .isInstanceOf(DeviceLostException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void aFailedCopyThatNoOnePollsFailsAQueueThatOnlySharesItsRing() {
        List<DeviceQueue> queues = Stream.generate(device(0)::newQueue).limit(5).toList();
        var y = device(0).allocate(float[].class, 1);
        Launch launch = saxpy(device(0)).bind(ONE, 1, 1f, y, y);
        driver.set("paused", 1);
        // There are four rings, so the fifth queue has the first one's.
        queueACopyThatFails(queues.getFirst());
        queues.getFirst().launch(launch);
        Event bystander = queues.getLast().launch(launch);
        driver.set("paused", 0);

        assertThatThrownBy(() -> bystander.await(Duration.ofSeconds(20)))
                .isInstanceOf(DeviceLostException.class)
                .hasMessageContaining("a copy failed");
    }

    @Test
    void aWaitForAKernelBehindAFailedCopyReportsTheLoss() {
        DeviceQueue waiting = device(0).newQueue();
        var y = device(0).allocate(float[].class, 1);
        Launch launch = saxpy(device(0)).bind(ONE, 1, 1f, y, y);
        DeviceQueue failing = device(0).newQueue();
        queueACopyThatFails(failing);
        Awaitility.await("the copy has run").pollInSameThread().forever().until(() -> driver.get("next_copy") == 0);
        driver.set("paused", 1);

        assertThatThrownBy(() -> {
                    try {
                        waiting.waitFor(failing.launch(launch));
                    } finally {
                        driver.set("paused", 0);
                    }
                    waiting.mark().await(Duration.ofSeconds(20));
                })
                .isInstanceOf(DeviceLostException.class)
                .hasMessageContaining("a copy failed");
    }

    /** The copy is between buffers, since an upload leaves a release for which the runtime would poll the queue. */
    private void queueACopyThatFails(DeviceQueue queue) {
        driver.set("next_copy", 1);
        queue.copy(device(0).allocate(64), device(0).allocate(64));
    }

    @Test
    void aFailedCopyIsNeverAHang() {
        assertLost(waitersBehind("next_copy", 1).getFirst(), "a copy failed");
        restart();
        assertSaxpyWorks(device(0));
    }

    @Test
    void aMemoryFaultFailsTheWaitersAndLeavesTheRuntimeAlone() {
        List<CompletableFuture<Void>> waiters = waitersBehind("next_kernel", MEMORY_FAULT);
        waiters.forEach(waiter -> assertLost(waiter, "a memory fault at 0xdead000", "the process needs a restart"));
        long calls = driver.calls();
        assertThat(restart().detail()).contains("memory fault");
        assertThat(driver.calls()).isEqualTo(calls);
        driver.allowLeaks();
    }

    /** That it keeps no class loader alive is shown by ReinstallIT. */
    @Test
    void aFaultAfterAnUninstallIsHandledAndRemembered() {
        driver.call("hsa_init");

        assertSaxpyWorks(device(0));
        offload.backends().uninstall("amdgpu");
        System.gc();
        driver.set("fault_now", 1);
        driver.call("hsa_system_get_info", 3, Arena.global().allocate(JAVA_LONG).address());
        assertThat(offload.backends().install("amdgpu").detail()).contains("memory fault");
        driver.call("hsa_shut_down");
    }
}
