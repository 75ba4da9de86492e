package org.offload4j.itests.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.offload4j.itests.lifecycle.Waits.inBackground;
import static org.offload4j.itests.lifecycle.Waits.until;

import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.offload4j.Device;
import org.offload4j.DeviceRemovedException;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.itests.support.Checkout;
import org.offload4j.testbackend.control.TestDriver;
import org.osgi.framework.Bundle;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.hooks.service.FindHook;

/** Lifecycle events against callers, and against each other. */
class RaceIT extends LifecycleFixture {
    private static final List<String> ALL_DEVICES = List.of("host:0", "test:0", "test:1");

    private final AtomicBoolean done = new AtomicBoolean();
    private final AtomicLong rounds = new AtomicLong();
    private final AtomicLong refusals = new AtomicLong();

    @Test
    void aCallThatRacesWithStopSucceedsOrThrowsATypedException() throws Exception {
        Offload offload = bundles.offload();
        List<Future<Boolean>> callers = Stream.of("test:0", "test:0", "test:1")
                .map(id -> inBackground(() -> keepCalling(offload, id)))
                .toList();
        try {
            for (int cycle = 0; cycle < 25; cycle++) {
                long target = rounds.get() + 20;
                until(
                        "the callers are at work",
                        () -> rounds.get() >= target || callers.stream().anyMatch(Future::isDone));
                backends().stop("test");
                DriverRecord.assertAllGivenBack();
                backends().start("test");
            }
        } finally {
            done.set(true);
        }
        for (Future<Boolean> caller : callers) {
            caller.get();
        }

        backends().stop("test");
        DriverRecord.assertAllGivenBack();
        assertThat(refusals).hasPositiveValue();
        assertThat(TestDriver.count("DeviceDriver.deinit")).isEqualTo(TestDriver.count("DeviceDriver.init"));
    }

    private boolean keepCalling(Offload offload, String id) {
        while (!done.get()) {
            try {
                work(offload.device(id));
            } catch (DeviceRemovedException e) {
                refusals.incrementAndGet();
            } catch (OffloadException e) {
                assertThat(e.code()).as("code of %s", e).isEqualTo(ErrorCode.NOT_FOUND);
                Thread.yield();
            }
        }
        return true;
    }

    private void work(Device device) {
        Kernel increment = device.compile(Checkout.kernel("lifecycle.c")).kernel("increment");
        for (int round = 0; !done.get(); round++) {
            try (var queue = device.newQueue();
                    var values = device.allocate(int[].class, 1 << (round % 20))) {
                queue.fill(values, round);
                queue.launch(increment, Grid.of(values.length()), values.length(), values);
                assertThat(queue.download(values.slice(0, 1))).containsExactly(round + 1);
            }
            device.trim();
            rounds.incrementAndGet();
        }
    }

    /** Felix can lose a service that is registered while the last other one of its type goes. */
    @Test
    void noDeviceServiceIsLostWhenOneBackendStartsAsTheOtherStops() throws Exception {
        Bundle leaving = bundles.backend();
        Bundle coming = bundles.named("org.offload4j.host");
        coming.stop();
        for (int round = 0; round < 400; round++) {
            Bundle stopping = leaving;
            Future<Boolean> stop = inBackground(() -> {
                stopping.stop();
                return true;
            });
            coming.start();
            stop.get();

            assertThat(bundles.deviceServices())
                    .as("round %d", round)
                    .containsExactlyInAnyOrderElementsOf(
                            round % 2 == 0 ? ALL_DEVICES.subList(0, 1) : ALL_DEVICES.subList(1, 3));
            leaving = coming;
            coming = stopping;
        }
    }

    @Test
    void aServiceLostAtItsRegistrationIsRegisteredAgain() throws Exception {
        bundles.backend().stop();
        AtomicReference<ServiceReference<?>> lost = new AtomicReference<>();
        bundles.context()
                .addServiceListener(
                        event -> lost.compareAndSet(null, event.getServiceReference()), "(" + Device.ID + "=test:0)");
        hideFromLookUps(lost);

        bundles.backend().start();

        assertThat(lost.get().getBundle())
                .as("the owner of the lost registration")
                .isNull();
        assertThat(bundles.deviceServices()).containsExactlyInAnyOrderElementsOf(ALL_DEVICES);
    }

    @Test
    void aServiceLostAtAnothersRemovalIsRegisteredAgain() throws Exception {
        hideFromLookUps(new AtomicReference<>(bundles.context()
                .getServiceReferences(Device.class, "(" + Device.ID + "=host:0)")
                .iterator()
                .next()));
        assertThat(bundles.deviceServices()).doesNotContain("host:0");

        bundles.backend().stop();

        assertThat(bundles.deviceServices()).containsExactly("host:0");
        new Workload(bundles.context().getService(bundles.context().getServiceReference(Device.class)));
    }

    private void hideFromLookUps(AtomicReference<ServiceReference<?>> lost) {
        FindHook hook = (context, name, filter, all, found) -> found.removeIf(reference -> reference == lost.get());
        bundles.context().registerService(FindHook.class, hook, null);
    }
}
