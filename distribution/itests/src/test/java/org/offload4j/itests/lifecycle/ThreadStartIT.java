package org.offload4j.itests.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.offload4j.itests.lifecycle.Waits.inBackground;
import static org.offload4j.itests.lifecycle.Waits.until;

import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.offload4j.Device;
import org.offload4j.DeviceQueue;
import org.offload4j.Event;
import org.offload4j.Grid;
import org.offload4j.Launch;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.internal.LifecycleLog.Step;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;
import org.offload4j.itests.support.Job;
import org.offload4j.itests.support.StandIn;
import org.offload4j.itests.support.SystemProperty;
import org.offload4j.itests.support.Vendor;
import org.offload4j.testbackend.control.TestDriver;
import org.offload4j.testbackend.control.ThreadStarts;
import org.osgi.framework.hooks.weaving.WeavingHook;

/** A thread that cannot start costs at most the call that needed it. Nothing hangs, leaks or stays broken. */
class ThreadStartIT extends LifecycleFixture {
    private static final String NO_THREAD = "unable to create native thread";

    private final Set<String> names = new ConcurrentSkipListSet<>();
    private final AtomicInteger refusals = new AtomicInteger();

    @BeforeEach
    void weave() {
        bundles.context().registerService(WeavingHook.class, new ThreadStartWeaver(), null);
    }

    @Test
    void eachOfTheRuntimesThreadsInTurn() throws Exception {
        // Its classes load again, and this time they are rewritten.
        reloadRuntimeWithShortDrain();
        backends().stop("test");
        try (var _ = refuse("no thread", 0)) {
            needEveryThread();
        }
        assertThat(names)
                .contains(
                        "offload4j-arena",
                        "offload4j-download",
                        "offload4j-event",
                        "offload4j-quarantine-test",
                        "offload4j-sweeper-test",
                        "offload4j-trace",
                        "offload4j-trace-lifecycle");

        for (String name : List.copyOf(names)) {
            for (int times : new int[] {1, Integer.MAX_VALUE}) {
                try (var _ = refuse(name, times)) {
                    needEveryThread();
                    assertThat(refusals).hasPositiveValue();
                } catch (AssertionError | RuntimeException | OutOfMemoryError e) {
                    throw new AssertionError(name + " could not start " + times + " times", e);
                }
            }
        }
    }

    private void needEveryThread() throws Exception {
        TestDriver.reset();
        backends().start("test");
        try (Offload scope = bundles.offload().newScope();
                Hold brief = new Hold();
                Hold endless = new Hold()) {
            unlessRefused(scope::startTrace);
            Workload work = new Workload(scope.device("test:0"));
            new Workload(scope.device("test:1"));

            try (Arena arena = Arena.ofShared()) {
                try {
                    work.device.wrap(byte[].class, arena.allocate(1)).close();
                } catch (OffloadException e) {
                    assertThat(e).hasRootCauseMessage(NO_THREAD);
                }
            }
            var value = work.queue.upload(new int[] {7});
            unlessRefused(() -> work.queue.downloadAsync(value))
                    .ifPresent(download -> assertThat(download.join()).containsExactly(7));

            Event held = work.leavePending(brief);
            Optional<CompletableFuture<Void>> stage =
                    unlessRefused(() -> held.toCompletionStage().toCompletableFuture());
            brief.release();
            until("the stage has completed", () -> stage.map(Future::isDone).orElse(true));
            // Without its sweeper, the runtime releases what is pending at the end of a wait.
            until("the closed buffer has been freed", () -> {
                work.assertWorks();
                return work.device.memory().pendingBytes() == 0;
            });

            work.leavePending(endless);
            Steps steps = new Steps();
            Future<Throwable> stop =
                    inBackground(() -> catchThrowable(() -> backends().stop("test")));
            until("the backend is quarantined", () -> steps.of("test").contains(Step.QUARANTINED));
            assertThat(DriverRecord.deinits()).isZero();
            endless.release();
            assertThat(stop.get()).isNull();
            until("the teardown has ended", () -> steps.of("test").contains(Step.PLUGIN_DEINITIALISED));
        }
        DriverRecord.assertFreedThenDeinitialised();
    }

    /** For a call whose whole purpose needs a thread. It may pass the JVM's error on, or wrap it. */
    private static <T> Optional<T> unlessRefused(Supplier<T> call) {
        try {
            return Optional.of(call.get());
        } catch (OutOfMemoryError | OffloadException e) {
            assertThat(e).hasMessageContaining(NO_THREAD);
            return Optional.empty();
        }
    }

    @Test
    void aVectorEngineWithoutItsKeeperRefusesItsFirstUseAndWorksAtTheNext() throws Exception {
        try (StandIn _ = new StandIn(Vendor.VE);
                var _ = refuse("offload4j-ve-keeper", 1)) {
            backends().install(Vendor.VE.jar());
            Device card = bundles.offload().device("ve");

            assertThatThrownBy(card::newQueue)
                    .isInstanceOf(OffloadException.class)
                    .hasMessageContaining(NO_THREAD);

            new Job(card).verify();
            backends().uninstall("ve");
        }
    }

    @Test
    void anAmdGpuWithoutItsFeederRefusesOnlyTheLaunchThatFindsItsRingFull() throws Exception {
        Command.assumeInstalled("ld.lld-22");
        try (StandIn driver = new StandIn(Vendor.AMDGPU);
                var _ = refuse("offload4j-amdgpu-feeder", 1)) {
            backends().install(Vendor.AMDGPU.jar());
            Device gpu = bundles.offload().device("amdgpu");
            DeviceQueue queue = gpu.newQueue();
            var one = queue.upload(new float[] {1});
            var sum = queue.upload(new float[] {0});
            Launch add =
                    gpu.compile(Checkout.example("saxpy.c")).kernel("saxpy").bind(Grid.of(1), 1, 1f, one, sum);
            driver.set("paused", 1);
            int accepted = 0;
            while (refusals.get() == 0) {
                accepted += unlessRefused(() -> queue.launch(add)).isPresent() ? 1 : 0;
            }

            queue.launch(add);
            driver.set("paused", 0);

            assertThat(queue.download(sum)).containsExactly(accepted + 1);
            backends().uninstall("amdgpu");
        }
    }

    @Test
    void openClWithoutItsWakerPolls() throws Exception {
        Command.assumePresent(Path.of("/etc/OpenCL/vendors/pocl.icd"));
        try (var _ = SystemProperty.set("opencl.library", "libOpenCL.so.1");
                var _ = refuse("offload4j-opencl-waker", Integer.MAX_VALUE)) {
            backends().install(Checkout.jar("bundles/opencl"));
            Job job = new Job(bundles.offload().device("opencl"));

            until("two waits have asked for the waker", () -> {
                job.submit();
                job.verify();
                return refusals.get() >= 2;
            });

            backends().uninstall("opencl");
        }
    }

    /** Fails the first starts of the threads that have a name, or that name and a number, as the JVM would. */
    private TestDriver.Interception refuse(String name, int times) {
        refusals.set(0);
        return ThreadStarts.intercept(thread -> {
            names.add(thread.getName());
            if (thread.getName().matches(name + "(-\\d+)?") && refusals.get() < times) {
                refusals.incrementAndGet();
                throw new OutOfMemoryError(NO_THREAD);
            }
        });
    }
}
