package org.offload4j.itests.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.offload4j.itests.lifecycle.Waits.inBackground;
import static org.offload4j.itests.lifecycle.Waits.until;
import static org.offload4j.itests.lifecycle.Waits.untilCollected;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.offload4j.BackendInfo.State;
import org.offload4j.DeviceRemovedException;
import org.offload4j.ErrorCode;
import org.offload4j.Event;
import org.offload4j.OffloadException;
import org.offload4j.internal.LifecycleLog.Step;
import org.offload4j.testbackend.control.TestDriver;
import org.osgi.framework.Bundle;
import org.osgi.framework.ServiceRegistration;

/** When a teardown cannot finish in time, {@code stop} returns and the lease keeps the driver alive. */
class SlowTeardownIT extends LifecycleFixture {
    @Test
    void aDeactivationThatOutlastsScrKeepsThePluginAlive() throws Exception {
        Bundle backend = bundles.backend();
        List<Workload> work = loadTestBackend();
        ServiceRegistration<?> registration = bundles.pluginRegistration();
        Steps steps = new Steps();
        Future<Boolean> deactivation;
        try (Blockage free = new Blockage("DeviceDriver.free")) {
            deactivation = inBackground(() -> {
                registration.unregister();
                return true;
            });
            free.awaitCaller();

            backend.uninstall();
            bundles.refresh(backend);

            assertThat(steps.of("test")).contains(Step.PLUGIN_UNREGISTERED);
            assertThat(deactivation).isNotDone();
            assertThat(DriverRecord.deinits()).isZero();
        }

        deactivation.get();
        DriverRecord.assertFreedThenDeinitialised();
        assertThat(steps.of("test"))
                .containsSubsequence(
                        Step.PLUGIN_UNREGISTERED, Step.MEMORY_FREED, Step.LEASE_RETURNED, Step.PLUGIN_DEINITIALISED);
        work.forEach(stale -> stale.assertRevoked(ErrorCode.DEVICE_REMOVED));
    }

    @Test
    void anEndlessKernelQuarantinesItsBackendUntilItEnds() throws Exception {
        reloadRuntimeWithShortDrain();
        Bundle backend = bundles.backend();
        var loader = Bundles.loaderOf(backend);
        Workload host = load("host");
        Workload idle = load("test:1");
        Workload busy = load("test:0");
        Event endless = busy.leavePending(hold);
        Future<Throwable> waiter = inBackground(() -> catchThrowable(endless::await));
        CompletableFuture<Void> stage = endless.toCompletionStage().toCompletableFuture();
        long releases = DriverRecord.releases();
        Steps steps = new Steps();

        backends().stop("test");

        assertThat(info().state()).isEqualTo(State.QUARANTINED);
        assertThat(info().detail()).matches("kernel hold of .* on test:0 has not ended; [1-9]\\d+ bytes are held");
        assertThat(waiter.get()).isInstanceOf(DeviceRemovedException.class);
        assertThatThrownBy(stage::join).hasCauseInstanceOf(DeviceRemovedException.class);
        assertThatThrownBy(() -> idle.device.allocate(1)).isInstanceOf(DeviceRemovedException.class);
        busy.close();
        backend.uninstall();
        bundles.refresh(backend);
        assertThat(info().state()).isEqualTo(State.QUARANTINED);
        assertThat(DriverRecord.releases()).isEqualTo(releases);
        assertThat(DriverRecord.deinits()).isZero();
        host.assertWorks();

        hold.release();

        until("the quarantine is over", () -> backends().list().size() == 1);
        DriverRecord.assertFreedThenDeinitialised();
        assertThat(steps.of("test"))
                .containsSubsequence(
                        Step.GATE_CLOSED,
                        Step.QUARANTINED,
                        Step.HANDLES_REVOKED,
                        Step.PLUGIN_UNREGISTERED,
                        Step.DRAINED,
                        Step.MEMORY_FREED,
                        Step.PLUGIN_DEINITIALISED)
                .doesNotContain(Step.TEARDOWN_FAILED);
        untilCollected("the backend's class loader", loader);
        idle.assertRevoked(ErrorCode.DEVICE_REMOVED);
    }

    @Test
    void aPluginWithQuarantinedWorkServesNoSecondRuntime() throws Exception {
        reloadRuntimeWithShortDrain();
        load("test:0").leavePending(hold);
        bundles.runtime().stop();
        bundles.runtime().start();

        assertThat(info().state()).isEqualTo(State.DETACHED);
        assertThat(info().detail()).contains("has not ended");
        backends().start("test");
        load("test:0").assertWorks();
        hold.release();
        until("the first plugin has ended", () -> TestDriver.count("Plugin.deinit") == 1);
    }

    @Test
    void aCallThatIsStuckInTheDriverOutlivesTheRuntimeAndTheBackend() throws Exception {
        reloadRuntimeWithShortDrain();
        Bundle backend = bundles.backend();
        Bundle runtime = bundles.runtime();
        Workload work = load("test:0");
        load("test:1");
        Steps steps = new Steps();
        Future<Throwable> caller;
        try (Blockage allocate = new Blockage("DeviceDriver.allocate")) {
            caller = inBackground(() -> catchThrowable(() -> work.device.allocate(64 << 20)));
            allocate.awaitCaller();

            backend.uninstall();
            runtime.uninstall();
            bundles.refresh(backend);
            bundles.refresh(runtime);

            assertThat(steps.of("test")).contains(Step.QUARANTINED);
            assertThat(DriverRecord.deinits()).isZero();
        }

        assertThat(caller.get())
                .satisfiesAnyOf(
                        thrown -> assertThat(thrown).isNull(),
                        thrown -> assertThat(thrown).isInstanceOf(OffloadException.class));
        until("the teardown has ended", () -> steps.of("test").contains(Step.PLUGIN_DEINITIALISED));
        DriverRecord.assertFreedThenDeinitialised();
        assertThat(steps.of("test")).doesNotContain(Step.TEARDOWN_FAILED);
    }
}
