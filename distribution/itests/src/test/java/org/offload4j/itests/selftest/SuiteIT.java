package org.offload4j.itests.selftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.offload4j.DeviceQueue;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.itests.support.Checkout;
import org.offload4j.selftest.Result;
import org.offload4j.selftest.Result.Verdict;
import org.offload4j.selftest.Suite;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverProgram;
import org.offload4j.spi.DriverQueue;
import org.offload4j.testbackend.control.TestDriver;

/** The conformance suite passes what is right, and fails what is wrong. */
class SuiteIT {
    private static final Duration DEADLINE = Duration.ofSeconds(60);

    private static Offload offload;

    @BeforeAll
    static void open() {
        offload = Offload.open();
    }

    @AfterAll
    static void close() {
        offload.close();
    }

    @BeforeEach
    void reset() {
        TestDriver.reset();
    }

    @AfterEach
    void removeBackend() {
        TestDriver.reset();
        if (offload.backends().list().stream()
                .anyMatch(backend -> backend.name().equals("test"))) {
            try {
                offload.backends().uninstall("test");
            } catch (OffloadException expected) {
                // A broken backend may fail its teardown too.
            }
        }
    }

    private static void install() {
        offload.backends().install(Checkout.jar("distribution/test-backend"));
    }

    private static List<Result> run(Predicate<String> chosen, Duration deadline) {
        List<Result> results = new ArrayList<>();
        new Suite(offload, deadline).run("test:0", chosen, results::add);
        return results;
    }

    @Test
    void aStrictBackendPassesEveryCheck() {
        install();
        assertThat(run(name -> true, DEADLINE))
                .hasSameSizeAs(Suite.checkNames())
                .allMatch(result -> result.verdict() == Verdict.PASS);
        offload.backends().uninstall("test");
        assertThat(TestDriver.violations()).isEmpty();
    }

    @Test
    void aBackendWithNothingOptionalPassesWhatApplies() {
        TestDriver.limitDevices(1 << 30, Set.of());
        TestDriver.decline("DeviceDriver.reaches");
        Stream.of("copyPeer", "fill", "waitFor", "wake", "runNow", "writeNow", "readNow")
                .forEach(operation -> TestDriver.decline("DriverQueue." + operation));
        install();
        assertThat(run(name -> true, DEADLINE))
                .filteredOn(result -> result.verdict() != Verdict.PASS)
                .allMatch(result -> result.verdict() == Verdict.UNSUPPORTED)
                .extracting(Result::check)
                .contains("memory.shared", "launch.pinned", "program.globals")
                .doesNotContain("fill.device", "peer.copy");
        offload.backends().uninstall("test");
        assertThat(TestDriver.violations()).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("org.offload4j.itests.selftest.Defects#all")
    void aBrokenBackendFails(Defect defect) {
        defect.calls().forEach(TestDriver::intercept);
        install();
        if (defect.check().equals("leaks.pools")) {
            offload.device("test").allocate(1).close();
        }
        // A fault of order shows only if the slow kernel is still running, which a busy machine can spoil.
        Optional<Result> failure = Stream.generate(
                        () -> run(defect.check()::equals, DEADLINE).getFirst())
                .limit(10)
                .filter(result -> result.verdict() == Verdict.FAIL)
                .findFirst();
        assertThat(failure).isPresent();
        assertThat(failure.orElseThrow().cause()).doesNotContain("violation", "timed out after");
    }

    @Test
    void everyCheckAndEveryOperationHasABrokenBackend() {
        assertThat(Defects.all()).extracting(Defect::check).containsAll(Suite.checkNames());
        // A deinit would end the work of a device's other users, so the lifecycle tests cover that. A vendor's
        // heap can be sized only once in a process, so its backend's tests do, as OpenCL's do for built kernels.
        List<String> operations = Stream.of(
                        DeviceDriver.class, DriverQueue.class, DriverProgram.class, DriverKernel.class)
                .flatMap(type ->
                        Stream.of(type.getMethods()).map(method -> type.getSimpleName() + "." + method.getName()))
                .filter(name ->
                        !name.matches(".*\\.(afterQueues|buildLog|builtKernels|deinit|sizeStack|sizeVendorHeap)"))
                .toList();
        assertThat(Defects.all().stream().flatMap(defect -> defect.calls().keySet().stream()))
                .containsAll(operations);
    }

    @Test
    void aBackendThatHangsFailsAndDoesNotCostADeadlineForEachCheck() {
        install();
        TestDriver.intercept("DriverQueue.poll", call -> 0L);
        assertThat(run(name -> name.startsWith("launch."), Duration.ofMillis(300)))
                .extracting(Result::cause)
                .contains("timed out after 300 ms", "not run, because 3 checks have timed out");
    }

    @Test
    void stallsWhileTheSlowKernelIsMeasuredFailNoCheck() {
        install();
        AtomicInteger launches = new AtomicInteger();
        TestDriver.intercept("DriverQueue.launch", call -> {
            // The check first fills the queue's ring of times.
            int slowLaunch = launches.incrementAndGet() - DeviceQueue.DEPTH;
            Thread.sleep(slowLaunch == 1 || slowLaunch == 2 ? 25 : 0);
            return call.proceed();
        });
        TestDriver.intercept("DriverQueue.poll", call -> {
            Thread.sleep(8);
            return call.proceed();
        });
        assertThat(run("event.elapsed"::equals, DEADLINE))
                .singleElement()
                .satisfies(result ->
                        assertThat(result.verdict()).as(result.cause()).isEqualTo(Verdict.PASS));
    }
}
