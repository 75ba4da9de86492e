package org.offload4j.itests.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.offload4j.itests.lifecycle.Waits.inBackground;
import static org.offload4j.itests.lifecycle.Waits.until;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.offload4j.Device;
import org.offload4j.ErrorCode;
import org.offload4j.MemoryStats;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.itests.lifecycle.SpiFault.Kind;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.SystemProperty;
import org.offload4j.testbackend.control.TestDriver;

/**
 * Runs each {@link Scenario} once for every SPI call that it makes, with that call throwing, and each time on a plugin of
 * its own. The user may see only an {@link OffloadException} that names the failure, nobody may hang, and the test
 * backend's record must show nothing leaked, nothing freed twice and one deinit for each init.
 */
class SpiFailureIT {
    /** How often a wait polls depends on timing, and later polls of one wait are all alike. */
    private static final int MOST_POLLS = 4;

    private final Set<String> failedWithError = new HashSet<>();
    private final Set<String> failedWithException = new HashSet<>();
    private final List<String> problems = new ArrayList<>();
    private Offload offload;

    @Test
    @Timeout(value = 15, unit = TimeUnit.MINUTES)
    void anyCallMayThrowAnything() throws Exception {
        Logger log = Logger.getLogger("org.offload4j");
        log.setLevel(Level.OFF);
        try (var _ = SystemProperty.set("stack.size", "8K");
                var _ = SystemProperty.set("heap.size", "1M");
                var _ = SystemProperty.set("pool.threshold", Scenario.UNPOOLED_BYTES - 1);
                Offload opened = Offload.open()) {
            offload = opened;
            TestDriver.reset();
            offload.backends().install(Checkout.jar("distribution/test-backend"));
            offload.backends().stop("test");
            for (Scenario scenario : Scenario.values()) {
                sweep(scenario);
            }
        } finally {
            log.setLevel(null);
            TestDriver.reset();
        }

        assertThat(problems).isEmpty();
        assertThat(failedWithError).containsExactlyInAnyOrderElementsOf(TestDriver.spiCalls());
        assertThat(failedWithException).containsExactlyInAnyOrderElementsOf(TestDriver.spiCalls());
    }

    /** Every call fails with an Error, and the first of each name also with an exception. */
    private void sweep(Scenario scenario) throws InterruptedException {
        // The fault of this run never happens, so the run shows which calls there are.
        Map<String, Long> calls = withDeadline(() -> run(scenario, new SpiFault("Plugin.init", 99, Kind.ERROR)));
        for (Map.Entry<String, Long> call : calls.entrySet()) {
            String name = call.getKey();
            long times = name.equals("DriverQueue.poll") ? Math.min(call.getValue(), MOST_POLLS) : call.getValue();
            attempt(scenario, new SpiFault(name, 1, Kind.EXCEPTION), failedWithException);
            for (int nth = 1; nth <= times; nth++) {
                attempt(scenario, new SpiFault(name, nth, Kind.ERROR), failedWithError);
            }
        }
    }

    /** Goes on after a run that is judged badly, so that one report has them all. */
    private void attempt(Scenario scenario, SpiFault fault, Set<String> failed) throws InterruptedException {
        try {
            withDeadline(() -> run(scenario, fault));
        } catch (AssertionError e) {
            problems.add(scenario + " with " + fault + ": " + e.getMessage() + "\n");
            if (e.getCause() instanceof TimeoutException) {
                throw new AssertionError(problems.toString(), e);
            }
        }
        if (fault.hasHappened()) {
            failed.add(fault.name);
        }
    }

    private static <T> T withDeadline(Callable<T> run) throws InterruptedException {
        try {
            return inBackground(run).get(90, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw new AssertionError(e.getCause().toString(), e.getCause());
        } catch (TimeoutException e) {
            throw new AssertionError("it hangs: " + Waits.allThreads(), e);
        }
    }

    /** Returns how often each call came while the fault was armed. */
    private Map<String, Long> run(Scenario scenario, SpiFault fault) {
        TestDriver.reset();
        Map<String, Long> calls = new TreeMap<>();
        try (Offload scope = offload.newScope();
                Hold hold = new Hold()) {
            scenario.beforeStart();
            if (!scenario.startsTheBackend()) {
                offload.backends().start("test");
            }
            Scenario.Script script = scenario.prepare(scope, hold);
            TestDriver.spiCalls().forEach(name -> calls.put(name, -TestDriver.count(name)));
            try (var _ = fault.arm(hold)) {
                expectOnly(fault, script.failing());
            }
            hold.release();
            calls.replaceAll((name, before) -> before + TestDriver.count(name));
            if (!fault.hasLostTheDevice()) {
                script.afterwards().run();
                scope.close();
                offload.devices().stream()
                        .filter(device -> device.id().startsWith("test"))
                        .forEach(SpiFailureIT::assertGivesAllMemoryBack);
            }
        } finally {
            // The stop also reports a release that failed with no caller to throw to.
            expectOnly(fault, () -> offload.backends().stop("test"));
        }
        assertThat(TestDriver.violations()).isEmpty();
        long failedInits = fault.hasHappened() && fault.name.equals("Plugin.init") ? 1 : 0;
        assertThat(TestDriver.count("Plugin.deinit"))
                .as("deinits")
                .isEqualTo(TestDriver.count("Plugin.init") - failedInits);
        calls.values().removeIf(times -> times == 0);
        return calls;
    }

    private static void expectOnly(SpiFault fault, Runnable calls) {
        try {
            calls.run();
        } catch (OffloadException e) {
            assertThat(e).hasMessageContaining(SpiFault.MESSAGE);
            assertThat(e.code())
                    .as("the code of %s", e)
                    .isIn(
                            ErrorCode.BACKEND_FAILURE,
                            fault.hasLostTheDevice() ? ErrorCode.DEVICE_LOST : ErrorCode.BACKEND_FAILURE);
        }
    }

    /** A block that is in no ledger would keep its chunk until the teardown, where the driver's record cannot see it. */
    private static void assertGivesAllMemoryBack(Device device) {
        until("no release is pending", () -> device.memory().pendingBytes() == 0);
        Waits.untilAsserted(() -> {
            device.trim();
            assertThat(device.memory())
                    .extracting(MemoryStats::liveBytes, MemoryStats::reservedBytes)
                    .as("the live and the reserved bytes of %s", device.id())
                    .containsExactly(0L, 0L);
        });
    }
}
