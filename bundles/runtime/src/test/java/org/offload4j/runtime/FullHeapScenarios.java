package org.offload4j.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Event;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.Launch;
import org.offload4j.MemoryKind;
import org.offload4j.Offload;
import org.offload4j.ReloadOptions;
import org.offload4j.runtime.image.Image;
import org.offload4j.runtime.kernel.LoadedProgram;
import org.offload4j.runtime.reload.Reload;
import org.offload4j.runtime.testing.FakePlugin;
import org.offload4j.runtime.testing.Rig;

/** Loaded by a {@link FailingLoader}. Each does some steps that may fail, and then checks that nothing was lost. */
public final class FullHeapScenarios {
    private final Rig rig = new Rig();
    private final List<FakePlugin> plugins = new ArrayList<>(List.of(rig.plugin));
    private final List<LoadedProgram> programs = new ArrayList<>();

    private Kernel kernel(Image.Mark... marks) {
        programs.add(rig.load(marks));
        return programs.getLast().kernel("k");
    }

    public void use() {
        Offload scope = rig.scope.newScope();
        FailingLoader.attempt(() -> {
            Device device = scope.device("fake");
            DeviceQueue queue = device.newQueue();
            DeviceQueue other = device.newQueue();
            DeviceBuffer<int[]> buffer = queue.upload(new int[1]);
            device.allocate(byte[].class, 8, MemoryKind.SHARED).segment();
            Kernel watched = kernel(Image.Mark.USES_HEAP);
            rig.plugin.held = true;
            other.waitFor(queue.launch(watched, Grid.of(1), buffer));
            other.launch(watched, Grid.of(1), buffer);
            buffer.close();
            rig.plugin.held = false;
            other.finish();
            queue.close();
            device.resetHeap();
            programs.getLast().close();
            scope.close();
            rig.device.trim();
        });
        rig.plugin.held = false;
        programs.forEach(LoadedProgram::close);
        scope.close();
        // The backend still runs, so only what was in some list can come back.
        for (long end = System.nanoTime() + 20_000_000_000L;
                !rig.plugin.leftovers().isEmpty() && System.nanoTime() < end; ) {
            rig.device.trim();
        }
        assertThat(rig.plugin.leftovers()).isEmpty();
        rig.device.resetHeap();
        detachAndCheck();
    }

    public void reload() {
        rig.plugin.runsInline = true; // Pinning pages to stage each copy would make the sweep slow.
        DeviceQueue queue = rig.device.newTimedQueue();
        DeviceBuffer<int[]> buffer = queue.upload(new int[] {41});
        Launch launch = kernel().bind(Grid.of(1), buffer);
        kernel(Image.Mark.USES_HEAP);
        Reload[] reload = new Reload[1];
        FailingLoader.attempt(() -> {
            reload[0] = Reload.begin(rig.backend, ReloadOptions.DEFAULT);
            reload[0].save();
            rig.exchange(reload[0], nextPlugin());
        });
        if (reload[0] != null) {
            if (reload[0].isBetweenDrivers()) {
                rollBack(reload[0]);
            }
            FailingLoader.attempt(reload[0]::close);
        }
        queue.run(launch);
        assertThat(queue.download(buffer)).containsExactly(42);
        detachAndCheck();
    }

    private FakePlugin nextPlugin() {
        plugins.add(new FakePlugin());
        plugins.getLast().runsInline = true;
        return plugins.getLast();
    }

    private void rollBack(Reload reload) {
        if (reload.isDetached()) {
            rig.runtime.attach(plugins.getLast());
        }
        rig.exchange(reload, nextPlugin());
    }

    public void wrap() {
        try (Arena arena = Arena.ofShared()) {
            wrapAndStop(arena.allocate(4, 4));
        }
    }

    private void wrapAndStop(MemorySegment segment) {
        DeviceQueue queue = rig.device.newQueue();
        Kernel kernel = kernel();
        FailingLoader.attempt(() -> {
            try (DeviceBuffer<int[]> wrapped = rig.device.wrap(int[].class, segment)) {
                rig.device.wrap(byte[].class, segment);
                queue.launch(kernel, Grid.of(1), wrapped);
            }
            rig.backend.detach(() -> {});
        });
        detachAndCheck();
    }

    public void stop() {
        DeviceQueue queue = rig.device.newQueue();
        Event event = queue.launch(kernel(Image.Mark.USES_HEAP), Grid.of(1), queue.upload(new int[1]));
        assertThat(FailingLoader.attempt(() -> rig.backend.detach(() -> {}))).isTrue();
        assertThat(rig.plugin.released).isTrue();
        assertThat(rig.plugin.breaches).isEmpty();
        assertThat(event.isDone()).isTrue();
    }

    private void detachAndCheck() {
        rig.backend.detach(() -> {});
        assertThat(plugins.getFirst().released).isTrue();
        assertThat(plugins).allSatisfy(plugin -> {
            assertThat(plugin.breaches).isEmpty();
            assertThat(plugin.leftovers()).isEmpty();
        });
    }
}
