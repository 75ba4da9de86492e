package org.offload4j.runtime.reload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.Capability;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.DeviceRemovedException;
import org.offload4j.Grid;
import org.offload4j.Launch;
import org.offload4j.OffloadException;
import org.offload4j.ReloadOptions;
import org.offload4j.runtime.testing.FakePlugin;
import org.offload4j.runtime.testing.Rig;

@Timeout(60)
class ReloadTest {
    private final Rig rig = new Rig();
    private final FakePlugin old = rig.plugin;
    private final FakePlugin next = new FakePlugin();
    private final DeviceQueue queue = rig.device.newQueue();
    private final DeviceBuffer<int[]> buffer = queue.upload(new int[] {41});
    private final Launch launch = rig.load().kernel("k").bind(Grid.of(1), buffer);

    @AfterEach
    void everythingGoesBackOnce() {
        old.held = false;
        rig.backend.detach(() -> {});
        assertThat(old.released).isTrue();
        assertThat(old.breaches).isEmpty();
        assertThat(next.breaches).isEmpty();
        assertThat(next.leftovers()).isEmpty();
    }

    private Reload begin() {
        return Reload.begin(rig.backend, ReloadOptions.DEFAULT);
    }

    private void assertHandlesWork() {
        queue.run(launch);
        assertThat(queue.download(buffer)).containsExactly(42);
    }

    @Test
    void dataAndBoundLaunchesMoveToTheNextPlugin() {
        try (Reload reload = begin()) {
            reload.save();
            rig.exchange(reload, next);
        }
        assertThat(old.leftovers()).isEmpty();
        assertHandlesWork();
    }

    @Test
    void aCallWaitsForThePauseAndACloseDoesNot() throws Exception {
        DeviceQueue other = rig.device.newQueue();
        CompletableFuture<Void> call;
        try (Reload reload = begin()) {
            reload.save();
            call = CompletableFuture.runAsync(this::assertHandlesWork);
            other.close();
            rig.exchange(reload, next);
            assertThat(call).isNotDone();
        }
        call.get();
        await().until(() -> next.queues.size() == 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"init", "allocate", "load", "createQueue", "copy"})
    void anErrorFromTheNewDriverLeavesTheDataForAnother(String call) {
        FakePlugin broken = new FakePlugin();
        broken.before.put(call, () -> {
            throw new NoClassDefFoundError("Missing");
        });
        try (Reload reload = begin()) {
            reload.save();
            assertThatThrownBy(() -> rig.exchange(reload, broken))
                    .isInstanceOf(OffloadException.class)
                    .hasMessageContainingAll("fake:0 cannot take the data", "Missing");
            rig.exchange(reload, next);
        }
        assertThat(broken.released).isTrue();
        assertThat(broken.breaches).isEmpty();
        assertHandlesWork();
    }

    @Test
    void aRollbackNeedsOnlyWhatTheFirstPluginOffered() {
        FakePlugin richer = new FakePlugin();
        richer.capabilities = Set.of(Capability.values());
        richer.before.put("load", () -> {
            throw new IllegalStateException("no");
        });
        try (Reload reload = begin()) {
            reload.save();
            assertThatThrownBy(() -> rig.exchange(reload, richer)).hasMessageContaining("cannot take the data");
            rig.exchange(reload, next);
        }
        assertHandlesWork();
    }

    @Test
    void handlesAreRevokedIfNoPluginTakesTheData() {
        next.identity = "another";
        Reload reload = begin();
        try (reload) {
            reload.save();
            assertThatThrownBy(() -> rig.exchange(reload, next)).hasMessageContaining("it lacks fake:0");
        }
        assertThat(reload.isBetweenDrivers()).isTrue();
        assertThatThrownBy(() -> queue.run(launch)).isInstanceOf(DeviceRemovedException.class);
    }

    @Test
    void workThatDoesNotEndRefusesTheReload() {
        old.held = true;
        queue.launch(launch);
        try (Reload reload = Reload.begin(rig.backend, ReloadOptions.DEFAULT.withTimeout(Duration.ofMillis(20)))) {
            assertThatThrownBy(this::begin).hasMessage("it is already being reloaded");
            assertThatThrownBy(reload::save).hasMessageContaining("kernel k of test on fake:0 has not ended");
        }
        old.held = false;
        assertThat(queue.download(buffer)).containsExactly(42);
    }

    @Test
    void aFixedBufferRefusesTheReloadOrIsRevoked() {
        DeviceBuffer<byte[]> fixed = rig.device.allocate(100);
        fixed.keepInPlace();
        try (Reload reload = begin()) {
            assertThatThrownBy(reload::save).hasMessageContaining("a buffer of test on fake:0, 100 bytes");
        }
        try (Reload reload = Reload.begin(rig.backend, ReloadOptions.DEFAULT.withForce())) {
            reload.save();
            rig.exchange(reload, next);
            assertThat(reload.revoked()).hasSize(1);
        }
        assertThatThrownBy(fixed::address).hasMessageContaining("revoked by a forced reload");
        assertHandlesWork();
    }

    @Test
    void aStopThatTheReloadDoesNotExpectEndsIt() {
        try (Reload reload = begin()) {
            reload.save();
            assertThat(rig.backend.handOver()).isFalse();
            assertThat(reload.isCancelled()).isTrue();
            assertThatThrownBy(reload::expectStop).hasMessage("it was stopped meanwhile");
        }
        assertHandlesWork();
    }
}
