package org.offload4j.itests.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.offload4j.itests.lifecycle.Waits.until;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.offload4j.Device;
import org.offload4j.ErrorCode;
import org.offload4j.MemoryStats;
import org.offload4j.OffloadException;
import org.offload4j.internal.LifecycleLog.Step;
import org.offload4j.itests.support.Logged;
import org.offload4j.itests.support.SystemProperty;
import org.offload4j.testbackend.control.TestDriver;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.SynchronousBundleListener;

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

    @Test
    void aReloadDeactivatesNoClientAndLetsTheOldCodeGo() throws Exception {
        AtomicInteger deactivations = new AtomicInteger();
        bundles.startClient(
                device -> activations.add(new Workload(device, false)), device -> deactivations.incrementAndGet());
        var loader = Bundles.loaderOf(bundles.backend());

        backends().reload("test");

        Waits.untilCollected("the old class loader", loader);
        assertThat(deactivations).hasValue(0);
        assertThat(activations).singleElement().satisfies(Workload::assertWorks);
    }

    @Test
    void aListenerOnTheReloadingThreadIsRefusedInsteadOfWaitingForItself() {
        Workload work = new Workload(bundles.offload().device("test"), false);
        List<Throwable> thrown = new ArrayList<>();
        bundles.context().addBundleListener((SynchronousBundleListener) event -> {
            if (event.getType() == BundleEvent.UPDATED) {
                thrown.add(catchThrowable(work.device::newQueue));
                thrown.add(catchThrowable(() -> backends().stop("test")));
            }
        });

        backends().reload("test");

        assertThat(thrown).hasSize(2).allSatisfy(e -> assertThat(e).hasMessageContaining("held up"));
        work.assertWorks();
    }

    @Test
    void aCallerThatTheReloadWaitsForGivesUp() throws Exception {
        try (var _ = SystemProperty.set("drain.millis", 200)) {
            bundles.runtime().stop();
            bundles.runtime().start();
        }
        Workload work = new Workload(bundles.offload().device("test"), false);
        List<Throwable> thrown = new ArrayList<>();
        bundles.context().addBundleListener((SynchronousBundleListener) event -> {
            if (event.getType() == BundleEvent.UPDATED) {
                thrown.add(CompletableFuture.supplyAsync(() -> catchThrowable(work.device::newQueue))
                        .join());
            }
        });

        backends().reload("test");

        assertThat(thrown).singleElement().satisfies(e -> assertThat(e).hasMessageContaining("held up"));
        work.assertWorks();
    }

    @Test
    void aClientCanManageBackendsWhileItIsDeactivated() throws Exception {
        List<Throwable> thrown = new ArrayList<>();
        bundles.startClient(this::activate, device -> {
            thrown.add(catchThrowable(() -> backends().reload("test")));
            thrown.add(catchThrowable(() -> backends().stop("test")));
            backends().reload("host");
            backends().stop("host");
        });
        load("test:1");

        backends().stop("test");

        assertThat(thrown).hasSize(2).hasOnlyElementsOfType(OffloadException.class);
        assertThat(bundles.offload().devices()).isEmpty();
        DriverRecord.assertFreedThenDeinitialised();
    }

    @Test
    void whatAClientLeftOpenIsLoggedOnceAndTracedOnRequest() throws Exception {
        try (Logged log = new Logged();
                var _ = SystemProperty.set("allocation.traces", true)) {
            Bundle client = bundles.startClient(this::activate, device -> {});
            client.stop();
            bundles.runtime().stop();
            bundles.runtime().start();
            client.start();
            client.stop();

            assertThat(log.messages)
                    .hasSize(2)
                    .allMatch(line -> line.startsWith(
                            "reclaimed from client on test:0: 3 buffers of 36 bytes, 1 queue, 1 program"));
            assertThat(log.messages.getFirst()).hasLineCount(1);
            assertThat(log.messages.getLast()).contains("12 bytes were allocated\n\tat " + Workload.class.getName());
        }
    }

    private void activate(Device device) {
        activations.add(new Workload(device));
    }
}
