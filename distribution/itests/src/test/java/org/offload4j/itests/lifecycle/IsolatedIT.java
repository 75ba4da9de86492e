package org.offload4j.itests.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.offload4j.itests.lifecycle.Waits.until;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.offload4j.DeviceLostException;
import org.offload4j.ErrorCode;
import org.offload4j.ReloadOptions;
import org.offload4j.internal.LifecycleLog.Step;
import org.offload4j.itests.support.Children;
import org.offload4j.itests.support.Job;
import org.offload4j.itests.support.SystemProperty;
import org.osgi.framework.Bundle;

/** A third party's backend, unchanged, in a child process of a framework that is not the launcher's. */
class IsolatedIT extends LifecycleFixture {
    @Test
    void itStopsInTheUsualOrderAndItsComponentsRecoverFromACrash() throws Exception {
        try (var _ = SystemProperty.set("test.isolated", "on")) {
            backends().stop("test");
            assertThatThrownBy(() -> backends().start("test"))
                    .hasMessageContaining("need the bundle offload4j-isolation");
            bundles.startShipped("offload4j-isolation");
            backends().start("test");
            List<Workload> activations = new CopyOnWriteArrayList<>();
            bundles.startClient(device -> activations.add(new Workload(device)), _ -> {});

            Children.of(backends(), "test").orElseThrow().destroyForcibly();

            until("the component is active again", () -> activations.size() == 2);
            activations.getLast().assertWorks();
            assertThatThrownBy(activations.getFirst()::assertWorks)
                    .isInstanceOf(DeviceLostException.class)
                    .hasMessageContaining("signal 9 (KILL)");

            // This waits for the restart's thread.
            bundles.offload().devices();
            backends().stop("test");
            backends().start("test");
            activations.getLast().assertWorks();
            try (var client = bundles.offload().newScope()) {
                Job job = new Job(client.device("test:1"));
                backends().reload("test", ReloadOptions.DEFAULT.withForce());
                job.verify();
            }
            assertThat(activations).hasSize(3);

            Steps steps = new Steps();
            var loader = Bundles.loaderOf(bundles.backend());
            Bundle backend = bundles.backend();
            backends().uninstall("test");
            bundles.refresh(backend);
            assertThat(steps.of("test"))
                    .containsSubsequence(
                            Step.GATE_CLOSED, Step.MEMORY_FREED, Step.PLUGIN_UNREGISTERED, Step.PLUGIN_DEINITIALISED);
            activations.getLast().assertRevoked(ErrorCode.DEVICE_REMOVED);
            until(
                    "its process and its memory have gone",
                    () -> Children.all().findAny().isEmpty()
                            && Children.sharedMemory().isEmpty());
            Waits.untilCollected("the backend's class loader", loader);
        }
    }
}
