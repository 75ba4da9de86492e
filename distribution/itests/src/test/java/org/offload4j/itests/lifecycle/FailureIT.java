package org.offload4j.itests.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.offload4j.BackendInfo.State;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.internal.LifecycleLog;
import org.offload4j.itests.support.Checkout;
import org.offload4j.testbackend.control.RecordedCall;
import org.offload4j.testbackend.control.TestDriver;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;

/** A backend that cannot start or stop says why, leaves the other alone, and can be started again. */
class FailureIT extends LifecycleFixture {
    private Workload host;

    @BeforeEach
    void useHost() {
        host = load("host");
    }

    @AfterEach
    void hostStillWorks() {
        host.assertWorks();
    }

    @Test
    void aFailedInitRollsBackAndCanBeRetried() throws Exception {
        backends().stop("test");
        TestDriver.reset();
        try (var _ = TestDriver.fail("Plugin.init", new IllegalStateException("the driver is too old"))) {
            assertFails(() -> backends().start("test"), "the driver is too old");
        }

        assertThat(TestDriver.names()).containsExactly("Plugin.init");
        assertThat(info().state()).isEqualTo(State.FAILED);
        assertThat(info().detail()).contains("the driver is too old");
        assertThat(bundles.deviceServices()).containsExactly("host:0");
        assertStartsAndWorks();
    }

    @Test
    void aPluginWhoseNotesThrowACheckedExceptionIsDeinitialised() {
        backends().stop("test");
        TestDriver.reset();

        try (var _ = TestDriver.intercept("Plugin.notes", call -> {
            throw new IOException("the notes cannot be read");
        })) {
            assertFails(() -> backends().start("test"), "the notes cannot be read");
        }

        assertThat(TestDriver.names()).containsExactly("Plugin.init", "Plugin.deinit");
        assertThat(info().state()).isEqualTo(State.FAILED);
        assertStartsAndWorks();
    }

    @Test
    void aFailedStartOutlastsTheLogAndTheRuntimeButNotItsBundle() throws Exception {
        backends().stop("test");
        try (var _ = TestDriver.fail("Plugin.init", new IllegalStateException("the driver is too old"))) {
            assertThatThrownBy(bundles.backend()::start).isInstanceOf(BundleException.class);
        }

        for (int i = 0; i < 2000; i++) {
            LifecycleLog.add("another", LifecycleLog.Step.DRAINED, "");
        }
        bundles.runtime().stop();
        bundles.runtime().start();
        host = load("host");

        assertThat(info().state()).isEqualTo(State.FAILED);
        assertThat(info().detail()).isEqualTo("the driver is too old");

        backends().uninstall("test");
        bundles.context()
                .installBundle(Checkout.jar("distribution/test-backend").toUri().toString());
        assertThat(info().state()).isEqualTo(State.STOPPED);
    }

    @Test
    void aFailedDeviceInitIsTriedAgainAndNeverUndone() {
        try (var _ = TestDriver.fail("DeviceDriver.init", new IllegalStateException("the device is busy"))) {
            assertFails(() -> bundles.offload().device("test:0").allocate(1), "the device is busy");
            assertFails(() -> bundles.offload().device("test:1").allocate(1), "the device is busy");
        }
        load("test:0");

        backends().stop("test");

        DriverRecord.assertAllGivenBack();
        assertThat(TestDriver.calls())
                .filteredOn(call -> call.name().equals("DeviceDriver.deinit"))
                .extracting(RecordedCall::target)
                .containsExactly("test:0");
    }

    @Test
    void everyStepOfAFailingTeardownIsTriedAndReported() {
        List<Workload> work = loadTestBackend();
        List<String> steps = List.of(
                "DriverQueue.destroy",
                "DriverProgram.unload",
                "DeviceDriver.free",
                "DeviceDriver.unregister",
                "DeviceDriver.deinit",
                "Plugin.deinit");
        for (String step : steps) {
            TestDriver.intercept(step, call -> {
                call.proceed();
                throw new IllegalStateException(step + " went wrong");
            });
        }

        assertFails(() -> backends().stop("test"), steps.toArray(String[]::new));

        DriverRecord.assertFreedThenDeinitialised();
        assertThat(info().state()).isEqualTo(State.STOPPED);
        work.forEach(stale -> stale.assertRevoked(ErrorCode.DEVICE_REMOVED));
        assertStartsAndWorks();
    }

    @Test
    void anUnavailableBackendSaysWhyAndIsNeverDeinitialised() {
        backends().stop("test");
        TestDriver.reset();
        try (var _ = TestDriver.makeUnavailable("no device is plugged in")) {
            assertThat(backends().start("test").state()).isEqualTo(State.UNAVAILABLE);
        }

        assertThat(bundles.backend().getState()).isEqualTo(Bundle.ACTIVE);
        assertThat(info().detail()).isEqualTo("no device is plugged in");
        assertThatThrownBy(() -> bundles.offload().device("test")).hasMessageContaining("no device is plugged in");
        backends().stop("test");
        assertThat(TestDriver.names()).containsExactly("Plugin.init");
        assertStartsAndWorks();
    }

    @Test
    void startCuresABackendWhoseMemoryManagerCouldNotActivate() {
        backends().stop("test");
        try (var _ = TestDriver.fail("DeviceDriver.info", new IllegalStateException("the device does not answer"))) {
            assertFails(() -> backends().start("test"), "the device does not answer");
        }

        assertThat(info().state()).isEqualTo(State.DETACHED);
        assertStartsAndWorks();
        assertThat(TestDriver.count("Plugin.deinit")).isEqualTo(TestDriver.count("Plugin.init"));
    }

    @Test
    void startCuresABackendThatHasLostItsPluginService() throws Exception {
        bundles.pluginRegistration().unregister();

        assertThat(info().state()).isEqualTo(State.DETACHED);
        assertStartsAndWorks();
        assertThat(TestDriver.names()).startsWith("Plugin.deinit", "Plugin.init");
    }

    private void assertStartsAndWorks() {
        assertThat(backends().start("test").devices()).containsExactly("test:0", "test:1");
        load("test");
    }

    private static void assertFails(ThrowingCallable call, String... reasons) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        OffloadException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.BACKEND_FAILURE))
                .hasMessageContainingAll(reasons);
    }
}
