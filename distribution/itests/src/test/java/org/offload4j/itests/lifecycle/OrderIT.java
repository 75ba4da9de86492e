package org.offload4j.itests.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.offload4j.itests.lifecycle.Waits.until;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.offload4j.BackendInfo.State;
import org.offload4j.ErrorCode;
import org.offload4j.internal.LifecycleLog.Step;
import org.offload4j.testbackend.control.RecordedCall;
import org.offload4j.testbackend.control.TestDriver;
import org.osgi.framework.Bundle;
import org.osgi.framework.ServiceRegistration;

/** However a backend goes, its memory is freed before its driver is shut down. */
class OrderIT extends LifecycleFixture {
    enum Removal {
        STOP_BUNDLE,
        UNINSTALL_BUNDLE,
        STOP_THROUGH_API,
        UNINSTALL_THROUGH_API
    }

    enum Dependency {
        RUNTIME("org.offload4j.runtime", ErrorCode.UNINITIALISED),
        SCR("org.apache.felix.scr", ErrorCode.DEVICE_REMOVED);

        final String bundle;
        final ErrorCode staleCode;

        Dependency(String bundle, ErrorCode staleCode) {
            this.bundle = bundle;
            this.staleCode = staleCode;
        }
    }

    @ParameterizedTest
    @EnumSource
    void removalDrainsAndFreesBeforeDeinit(Removal removal) throws Exception {
        Workload host = load("host");
        List<Workload> work = loadTestBackend();
        Steps steps = new Steps();

        switch (removal) {
            case STOP_BUNDLE -> bundles.backend().stop();
            case UNINSTALL_BUNDLE -> bundles.backend().uninstall();
            case STOP_THROUGH_API -> backends().stop("test");
            case UNINSTALL_THROUGH_API -> backends().uninstall("test");
        }

        DriverRecord.assertFreedThenDeinitialised();
        assertThat(steps.of("test")).isEqualTo(Steps.STOP);
        assertThat(hold.hasKernelEnded()).isTrue();
        work.forEach(stale -> stale.assertRevoked(ErrorCode.DEVICE_REMOVED));
        assertThat(bundles.deviceServices()).containsExactly("host:0");
        host.assertWorks();
        assertThat(steps.of("host")).isEmpty();
    }

    @Test
    void afterAnUpdateTheNewVersionServes() throws Exception {
        Workload host = load("host");
        List<Workload> work = loadTestBackend();
        Steps steps = new Steps();

        bundles.updateBackendTo("9.0.0");

        DriverRecord.assertAllGivenBack();
        assertThat(TestDriver.calls())
                .filteredOn(call -> !call.version().equals("9.0.0"))
                .extracting(RecordedCall::name)
                .endsWith("DeviceDriver.free", "DeviceDriver.deinit", "DeviceDriver.deinit", "Plugin.deinit");
        assertThat(steps.of("test")).startsWith(Steps.STOP.toArray(Step[]::new)).endsWith(Step.DEVICES_PUBLISHED);
        work.forEach(stale -> stale.assertRevoked(ErrorCode.DEVICE_REMOVED));
        int before = TestDriver.calls().size();
        load("test");
        assertThat(TestDriver.calls().stream().skip(before))
                .extracting(RecordedCall::version)
                .containsOnly("9.0.0");
        assertThat(info().version()).isEqualTo("9.0.0");
        host.assertWorks();
        assertThat(steps.of("host")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void losingADependencyFreesEverythingAndKeepsThePlugin(Dependency dependency) throws Exception {
        Workload host = load("host");
        List<Workload> work = loadTestBackend();
        Steps steps = new Steps();

        bundles.named(dependency.bundle).stop();

        DriverRecord.assertAllGivenBack();
        assertThat(DriverRecord.deinits()).isZero();
        assertThat(steps.of("test")).isEqualTo(Steps.DETACH);
        assertThat(steps.of("host")).isEqualTo(Steps.DETACH);
        assertThat(bundles.deviceServices()).isEmpty();
        work.forEach(stale -> stale.assertRevoked(dependency.staleCode));
        host.assertRevoked(dependency.staleCode);

        bundles.named(dependency.bundle).start();
        until("the devices are back", () -> bundles.deviceServices().size() == 3);
        load("host");
        load("test");
        assertThat(TestDriver.count("Plugin.init")).isZero();
        bundles.backend().stop();
        DriverRecord.assertFreedThenDeinitialised();
    }

    /** No bundle changes state here, so nothing but the component's reference can bring about the order. */
    @Test
    void theMemoryManagerFollowsThePluginService() throws Exception {
        Workload host = load("host");
        List<Workload> work = loadTestBackend();
        ServiceRegistration<?> registration = bundles.pluginRegistration();
        Object plugin = bundles.context().getService(registration.getReference());
        Steps steps = new Steps();

        registration.unregister();

        DriverRecord.assertAllGivenBack();
        assertThat(DriverRecord.deinits()).isZero();
        assertThat(steps.of("test")).isEqualTo(Steps.DETACH);
        assertThat(bundles.backend().getState()).isEqualTo(Bundle.ACTIVE);
        assertThat(info().state()).isEqualTo(State.DETACHED);
        assertThat(bundles.deviceServices()).containsExactly("host:0");
        work.forEach(stale -> stale.assertRevoked(ErrorCode.DEVICE_REMOVED));

        Steps back = new Steps();
        bundles.backend().getBundleContext().registerService(plugin.getClass().getName(), plugin, null);

        assertThat(back.of("test")).containsExactly(Step.MEMORY_MANAGER_ACTIVATED, Step.DEVICES_PUBLISHED);
        load("test");
        assertThat(TestDriver.count("Plugin.init")).isZero();
        bundles.backend().stop();
        DriverRecord.assertFreedThenDeinitialised();
        host.assertWorks();
        assertThat(steps.of("host")).isEmpty();
    }
}
