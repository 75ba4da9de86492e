package org.offload4j.itests.isolation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Random;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.offload4j.BackendInfo;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceLostException;
import org.offload4j.DeviceQueue;
import org.offload4j.Event;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.KernelSource;
import org.offload4j.Offload;
import org.offload4j.Program;
import org.offload4j.Work;
import org.offload4j.itests.support.Children;
import org.offload4j.itests.support.Job;
import org.offload4j.itests.support.SystemProperty;

/** What ends a JVM, or holds it for good, in the process. */
@Timeout(value = 4, unit = TimeUnit.MINUTES)
class CrashIT {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final KernelSource BUGS = KernelSource.text("bugs.c", """
            #include <offload.h>
            OFFLOAD_KERNEL(wild, long n, __global int *x) { x[n << 45] = 1; }
            static __attribute__((noinline)) int share(int a, int b) { return a / b; }
            OFFLOAD_KERNEL(divide, long n, __global int *x) { x[0] = share(x[1], x[0]); }
            OFFLOAD_KERNEL(copy, long n, __global int *x) { __builtin_memcpy(x, (void *)(n << 3), n << 8); x[0]++; }
            OFFLOAD_KERNEL(endless, long n, __global int *x) { while (!offload_atomic_load(x)) {} }
            OFFLOAD_KERNEL(count, long n, __global int *x) { OFFLOAD_FOR(i, n) x[i] += 1; }
            OFFLOAD_KERNEL(deep, long n, __global int *x) { volatile char a[32 << 20]; for (int i = sizeof a; i--;) a[i] = n; }
            void exit(int);
            OFFLOAD_KERNEL(quit, long n, __global int *x) { exit(-1); }
            """);

    private final Deque<AutoCloseable> settings = new ArrayDeque<>();
    private Offload offload;

    private record Work(DeviceQueue queue, Program program, DeviceBuffer<int[]> x) {
        Event launch(String kernel) {
            return queue.launch(program.kernel(kernel), Grid.of(1), 1, x);
        }

        void assertWorks() {
            launch("count");
            assertThat(queue.download(x)).containsExactly(1, 0);
        }
    }

    private void open(Object... pairs) {
        settings.push(SystemProperty.set("host.isolated", "on"));
        for (int i = 0; i < pairs.length; i += 2) {
            settings.push(SystemProperty.set((String) pairs[i], pairs[i + 1]));
        }
        offload = Offload.open();
    }

    private Work newWork() {
        Device host = offload.device("host");
        DeviceQueue queue = host.newQueue();
        return new Work(queue, host.compile(BUGS), queue.upload(new int[2]));
    }

    private ProcessHandle child() {
        return Children.of(offload.backends(), "host").orElseThrow();
    }

    @AfterEach
    void nothingIsLeft() throws Exception {
        offload.close();
        for (AutoCloseable setting : settings) {
            setting.close();
        }
        await().atMost(PATIENCE).untilAsserted(() -> {
            assertThat(Children.all()).isEmpty();
            assertThat(Children.sharedMemory()).isEmpty();
            assertThat(Children.sharedFiles()).isZero();
        });
    }

    @ParameterizedTest
    @CsvSource({
        "wild, died of signal 11 .SEGV.* in kernel wild at bugs.c:2",
        "divide, died of signal 8 .FPE.* in kernel divide at bugs.c:3",
        "copy, died of signal 11 .SEGV.* in kernel copy at bugs.c:5",
        // Whether the handler can run, and so find the line, depends on what lies below the stack.
        "deep, died of signal 11 .SEGV.*deep.* (at bugs.c:8|probably of a stack overflow)",
        "quit, exited with status 255 .*quit.*"
    })
    void aCrashIsAnExceptionForEveryWaiterAndTheNextDeviceWorks(String kernel, String cause) {
        open();
        Work work = newWork();
        DeviceQueue other = work.queue().device().newQueue();
        var gate = other.upload(new int[1]);
        var bystander = other.launch(work.program().kernel("endless"), Grid.of(1), 1, gate)
                .toCompletionStage()
                .toCompletableFuture();

        assertThatThrownBy(() -> work.launch(kernel).await())
                .isInstanceOf(DeviceLostException.class)
                .hasMessageMatching("host:0 is lost: its process " + cause);

        assertThatThrownBy(bystander::join)
                .isInstanceOf(CompletionException.class)
                .hasCauseInstanceOf(DeviceLostException.class);
        newWork().assertWorks();
        assertThatThrownBy(() -> work.queue().download(work.x())).isInstanceOf(DeviceLostException.class);
        assertThatThrownBy(() -> work.queue().device().allocate(1)).isInstanceOf(DeviceLostException.class);
    }

    @Test
    void aCrashWhileLoadingLeavesNoFileAndAHangWhileUnloadingHoldsUpNoReload() {
        open();
        String start = "#include <offload.h>\nOFFLOAD_KERNEL(k, int n) {}\n";
        var crashes = KernelSource.text("a.c", start + "__attribute__((constructor)) void f() { __builtin_trap(); }");
        assertThatThrownBy(() -> offload.device("host").compile(crashes)).isInstanceOf(DeviceLostException.class);
        File temporary = new File(System.getProperty("java.io.tmpdir"));
        await().atMost(PATIENCE)
                .untilAsserted(() ->
                        assertThat(temporary.list()).noneMatch(name -> name.startsWith("offload4j-image-a.c-k-")));

        Work work = newWork();
        var hangs = KernelSource.text("b.c", start + "__attribute__((destructor)) void f() { for (;;) {} }");
        work.queue().device().compile(hangs);
        offload.backends().reload("host");
        work.assertWorks();
        offload.backends().kill("host");
        offload.device("host");
    }

    @Test
    void anEndlessKernelIsEndedByItsTimeout() {
        open("kernel.timeout", "0.5");
        assertThatThrownBy(() -> newWork().launch("endless").await())
                .hasMessage("host:0 is lost: kernel endless ran for longer than the kernel.timeout of 0.5 s");
        assertThat(offload.device("host").allocate(1).length()).isOne();
    }

    @Test
    void anEndlessKernelIsEndedByAKillOrAStop() {
        open("drain.millis", 100);
        Event first = newWork().launch("endless");
        offload.backends().kill("host");
        assertThatThrownBy(first::await)
                .hasMessageEndingWith("it was killed on request while kernel endless was running");

        Event second = newWork().launch("endless");
        offload.backends().stop("host");
        assertThatThrownBy(second::await).hasMessageEndingWith("its backend stopped while kernel endless was running");
        await().atMost(PATIENCE).until(() -> state().state() == BackendInfo.State.STOPPED);
        assertThatThrownBy(() -> offload.backends().kill("host")).hasMessageContaining("has no process to kill");
    }

    private BackendInfo state() {
        return offload.backends().list().stream()
                .filter(backend -> backend.name().equals("host"))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void aBackendThatKeepsDyingStaysStoppedUntilItIsStarted() {
        open();
        for (int i = 0; i < 10; i++) {
            assertThatThrownBy(() -> newWork().launch("wild").await()).isInstanceOf(DeviceLostException.class);
        }
        assertThatThrownBy(() -> offload.device("host")).hasMessageContaining("no device host");
        assertThat(state().state()).isEqualTo(BackendInfo.State.FAILED);
        assertThat(state().detail()).contains("lost 10 times in a row", "SEGV");

        offload.backends().start("host");
        newWork().assertWorks();
    }

    @Test
    void aSuspendedChildGoesOnOrIsGivenUp() {
        open();
        Work work = newWork();
        work.assertWorks();
        Children.suspend(child());
        Event event = work.launch("count");
        Children.resume(child());
        event.await();

        Children.suspend(child());
        assertThatThrownBy(() -> work.queue().device().newQueue())
                .hasMessageContaining("its process did not answer for 10 s");
        newWork().assertWorks();
    }

    /** Each round overwrites some of the words that the two sides talk through, while the queue is idle or busy. */
    @Test
    void garbageInTheSharedMemoryLosesTheDevice() {
        open();
        Random random = new Random(19);
        for (int round = 0; round < 6; round++) {
            Work work = newWork();
            work.assertWorks();
            ProcessHandle child = child();
            Children.suspend(child);
            Event event = work.launch("count");
            // The first four are the counters, and the others every entry.
            long offset = round < 4 ? 128 * round : 4096;
            byte[] garbage = new byte[round < 4 ? Long.BYTES : 4096];
            if (round % 2 == 0) {
                random.nextBytes(garbage);
            }
            try (FileChannel memory = FileChannel.open(Path.of("/proc/self/mem"), StandardOpenOption.WRITE)) {
                for (MemorySegment ring : Children.sharedMemory()) {
                    if (ring.byteSize() == (1 << 20) + 4096) {
                        memory.write(ByteBuffer.wrap(garbage), ring.address() + offset);
                    }
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            if (round >= 4) {
                Children.resume(child);
            }
            await().atMost(PATIENCE).until(() -> !child.isAlive());
            assertThatThrownBy(event::await)
                    .isInstanceOf(DeviceLostException.class)
                    .hasMessageContaining("shared memory was overwritten");
        }
    }

    @Test
    void aReloadStartsANewProcessAndKeepsEveryHandle() {
        open();
        ProcessHandle before = child();
        Job.assertSurvivesReloads(offload, "host", offload.device("host"));
        assertThat(child()).isNotEqualTo(before);
    }

    @Test
    void launchesWithManyArgumentsWaitForRoom() {
        open();
        String parameters = IntStream.range(0, 60).mapToObj(i -> "int p" + i).collect(Collectors.joining(", "));
        Work work = newWork();
        Kernel add = work.queue()
                .device()
                .compile(KernelSource.text(
                        "k.c",
                        "#include <offload.h>\nOFFLOAD_KERNEL(add, " + parameters
                                + ", __global int *x) { *x += p59; }"))
                .kernel("add");
        Object[] arguments = Stream.concat(IntStream.range(0, 60).boxed(), Stream.of(work.x()))
                .toArray();
        for (int i = 0; i < 10_000; i++) {
            work.queue().launch(add, Grid.of(1), arguments);
        }
        assertThat(work.queue().download(work.x())).containsExactly(590_000, 0);
    }
}
