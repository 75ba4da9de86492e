package org.offload4j.itests.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.offload4j.itests.lifecycle.Waits.until;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.offload4j.Device;
import org.offload4j.ErrorCode;
import org.offload4j.MemoryStats;
import org.offload4j.OffloadException;
import org.offload4j.spi.LifecycleLog.Step;
import org.offload4j.testbackend.control.TestDriver;
import org.osgi.framework.Bundle;

/** A bundle that uses a {@link Device} service through Declarative Services. */
class ClientIT extends LifecycleFixture {
    private final List<Workload> activations = new CopyOnWriteArrayList<>();

    @Test
    void aClientCanUseItsDeviceWhileItIsToldOfTheRemoval() throws Exception {
        Steps steps = new Steps();
        List<Step> whenUsed = new CopyOnWriteArrayList<>();
        bundles.startClient(this::activate, device -> {
            activations.getLast().assertWorks();
            new Workload(device).close();
            whenUsed.add(steps.of("test").getLast());
        });

        bundles.backend().stop();

        assertThat(whenUsed).containsExactly(Step.MEMORY_MANAGER_DEACTIVATING);
        DriverRecord.assertAllGivenBack();
        bundles.backend().start();
        assertThat(activations).hasSize(2);
        activations.getLast().assertWorks();
        activations.getFirst().assertRevoked(ErrorCode.DEVICE_REMOVED);
    }

    @Test
    void aClientThatClosesNothingLeaksNothing() throws Exception {
        Bundle client = bundles.startClient(this::activate, device -> {});
        Device observer = bundles.offload().device("test:0");
        assertThat(observer.memory().owners())
                .extracting(MemoryStats.Owner::name)
                .containsExactly("client");
        activations.getFirst().leavePending(hold);

        client.stop();

        assertThat(observer.memory().liveBuffers()).isZero();
        assertThat(observer.memory().pendingBytes()).isPositive();
        assertThat(TestDriver.count("DriverProgram.unload")).isZero();
        assertThatThrownBy(() -> activations.getFirst().device.allocate(1))
                .isInstanceOfSatisfying(
                        OffloadException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.CLOSED));

        hold.release();
        until(
                "the queue and the program go without another call",
                () -> TestDriver.count("DriverProgram.unload") == 1 && TestDriver.count("DriverQueue.destroy") == 1);
        until("the cache is given back", () -> {
            observer.trim();
            return observer.memory().reservedBytes() == 0;
        });
        DriverRecord.assertAllGivenBack();
        assertThat(DriverRecord.deinits()).isZero();
    }

    @Test
    void aClientThatFailsToDeactivateHoldsNothingUp() throws Exception {
        bundles.startClient(this::activate, device -> {
            throw new IllegalStateException("a careless client");
        });
        load("test:1");

        backends().stop("test");

        DriverRecord.assertFreedThenDeinitialised();
    }

    private void activate(Device device) {
        activations.add(new Workload(device));
    }
}
