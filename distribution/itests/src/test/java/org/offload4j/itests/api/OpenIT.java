package org.offload4j.itests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.offload4j.itests.api.WithTestBackend.assertFails;
import static org.offload4j.itests.api.WithTestBackend.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.Backends;
import org.offload4j.Device;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Offload;
import org.offload4j.internal.LifecycleLog;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;
import org.offload4j.testbackend.control.TestDriver;

class OpenIT {
    @BeforeEach
    void reset() {
        TestDriver.reset();
    }

    private static Offload openWithTestBackend() {
        Offload offload = Offload.open();
        offload.backends().install(Checkout.jar("distribution/test-backend"));
        return offload;
    }

    @Test
    void onlyTheLastCloseDeinitialises() {
        Offload first = openWithTestBackend();
        Offload second = Offload.open();
        first.device("test").allocate(10);
        DeviceQueue queue = second.device("test").newQueue();
        var buffer = queue.upload(new int[] {5});
        Backends backends = second.backends();

        first.close();
        first.close();
        assertFails(first::devices, ErrorCode.CLOSED);
        assertThat(queue.device().memory().liveBytes()).isEqualTo(4);
        assertThat(queue.download(buffer)).containsExactly(5);
        assertThat(TestDriver.count("Plugin.deinit")).isZero();

        second.close();
        assertThat(TestDriver.count("Plugin.deinit")).isOne();
        assertFails(second::devices, ErrorCode.UNINITIALISED, "uninitialised");
        assertFails(backends::list, ErrorCode.UNINITIALISED);
        assertFails(() -> queue.download(buffer), ErrorCode.UNINITIALISED);
        assertFails(() -> queue.device().allocate(1), ErrorCode.UNINITIALISED);
        buffer.close();
        try (Offload again = Offload.open()) {
            assertThat(again.devices()).extracting(Device::id).containsExactly("host:0");
            assertFails(queue::finish, ErrorCode.UNINITIALISED);
            assertFails(
                    () -> again.defaultDevice().newQueue().download(buffer),
                    ErrorCode.INVALID_ARGUMENT,
                    "not from this runtime");
        }
        assertThat(TestDriver.violations()).isEmpty();
    }

    @Test
    void theLastCloseTriesEveryStepAndReportsAllFailures() {
        Offload offload = openWithTestBackend();
        offload.devices().forEach(device -> device.allocate(10));
        offload.device("test").newQueue();
        for (String step :
                List.of("DriverQueue.destroy", "DeviceDriver.free", "DeviceDriver.deinit", "Plugin.deinit")) {
            TestDriver.intercept(step, call -> {
                call.proceed();
                throw new IllegalStateException(step + " failed on " + call.target());
            });
        }
        long position = LifecycleLog.position();

        assertFails(
                offload::close,
                ErrorCode.BACKEND_FAILURE,
                "destroy failed on test:0",
                "free failed on test:0",
                "free failed on test:1",
                "DeviceDriver.deinit failed on test:0",
                "DeviceDriver.deinit failed on test:1",
                "Plugin.deinit failed");

        assertThat(LifecycleLog.since(position))
                .filteredOn(entry -> entry.step() == LifecycleLog.Step.PLUGIN_DEINITIALISED)
                .extracting(LifecycleLog.Entry::backend)
                .containsExactly("test", "host");
        offload.close();
        try (Offload again = Offload.open()) {
            assertThat(again.defaultDevice().id()).isEqualTo("host:0");
        }
    }

    @Test
    void threadsOpenAndCloseAtWillAndLeaveNoThreadBehind() throws Exception {
        long position = LifecycleLog.position();
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        CyclicBarrier together = new CyclicBarrier(4);
        Callable<Integer> user = () -> {
            int sum = 0;
            for (int round = 0; round < 8; round++) {
                together.await();
                for (int again = 0; again < 2; again++) {
                    try (Offload offload = Offload.open()) {
                        DeviceQueue queue = offload.defaultDevice().newQueue();
                        var buffer = queue.upload(new int[1]);
                        queue.fill(buffer, 1);
                        sum += queue.download(buffer)[0];
                    }
                }
            }
            return sum;
        };
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Future<Integer> sum : threads.invokeAll(Collections.nCopies(4, user))) {
                assertThat(sum.get()).isEqualTo(16);
            }
        }
        String life = LifecycleLog.since(position).stream()
                .map(entry -> switch (entry.step()) {
                    case PLUGIN_INITIALISED -> "(";
                    case PLUGIN_DEINITIALISED -> ")";
                    default -> "";
                })
                .collect(Collectors.joining());
        assertThat(life).matches("(\\(\\)){8,}");
        eventually(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(
                        thread -> !before.contains(thread) && thread.getName().matches("(offload4j|Felix|SCR).*")));
    }

    @Test
    void anInterruptedThreadStillOpensAndClosesWhole() {
        Thread.currentThread().interrupt();
        openWithTestBackend().close();
        assertThat(Thread.interrupted()).isTrue();
        assertThat(TestDriver.count("Plugin.deinit")).isOne();
    }

    @Test
    void theReadmeExampleRunsAndLeavesNoTemporaryFile(@TempDir Path temporary) throws IOException {
        ProcessBuilder process = Command.offloadProcess(Checkout.file(""), "java", "distribution/examples/Saxpy.java");
        Command.addJavaOption(process, "-Djava.io.tmpdir=" + temporary);

        assertThat(Command.run(process)).isEqualTo(new Command(0, "[12.0, 24.0, 36.0]\n", ""));
        assertThat(temporary).isEmptyDirectory();
        assertThat(Files.readString(Checkout.file("README.md")))
                .contains(Files.readString(Checkout.file("distribution/examples/Saxpy.java")))
                .contains(Files.readString(Checkout.file("distribution/examples/kernels/saxpy.c")));
    }

    @Test
    void aFailedOpenLeavesNothingBehindAndCanBeRetried(@TempDir Path folder) throws IOException {
        Path temporary = Files.createDirectory(folder.resolve("tmp"));
        // A class path entry that comes first and holds a broken bundle makes the start fail half way.
        Path broken = folder.resolve("first/org/offload4j/launcher/bundles/offload4j-runtime.jar");
        Files.createDirectories(broken.getParent());
        Files.writeString(broken, "no jar");
        Path program = Files.writeString(folder.resolve("Retry.java"), """
                import org.offload4j.*;
                void main(String[] arguments) throws Exception {
                    try {
                        Offload.open();
                    } catch (OffloadException e) {
                        IO.println(e.code() + " " + new File(arguments[0]).list().length);
                    }
                    while (Thread.getAllStackTraces().keySet().stream()
                            .anyMatch(thread -> thread.getName().matches("(offload4j|Felix|SCR).*"))) {
                        Thread.sleep(10);
                    }
                    Files.delete(Path.of(arguments[1]));
                    try (var offload = Offload.open()) {
                        IO.println(offload.defaultDevice().id());
                    }
                }
                """);
        String classPath = folder.resolve("first") + ":" + Checkout.jar("distribution/launcher") + ":"
                + Checkout.file("distribution/launcher/target/lib") + "/*";

        Command result = Command.run(
                System.getProperty("java.home") + "/bin/java",
                "-Djava.io.tmpdir=" + temporary,
                "-cp",
                classPath,
                program.toString(),
                temporary.toString(),
                broken.toString());

        assertThat(result.out()).as(result.err()).isEqualTo("UNINITIALISED 0\nhost:0\n");
    }
}
