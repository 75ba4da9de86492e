package org.offload4j.runtime.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.offload4j.Device;
import org.offload4j.HeapSettings;
import org.offload4j.Parameter;
import org.offload4j.ScalarType;
import org.offload4j.runtime.backend.AttachedBackend;
import org.offload4j.runtime.backend.DeviceSlot;
import org.offload4j.runtime.backend.OffloadRuntime;
import org.offload4j.runtime.compile.KernelCompiler;
import org.offload4j.runtime.config.Settings;
import org.offload4j.runtime.device.Owner;
import org.offload4j.runtime.handles.Scope;
import org.offload4j.runtime.image.Image;
import org.offload4j.runtime.image.KernelSymbol;
import org.offload4j.runtime.image.Target;
import org.offload4j.runtime.kernel.LoadedProgram;
import org.offload4j.runtime.reload.Reload;
import org.offload4j.spi.ArgumentLayout;

/** A runtime over a {@link FakePlugin}, with no framework. */
public final class Rig {
    private static final KernelCompiler COMPILER = new KernelCompiler(Map.of());
    private static final Settings SETTINGS = Settings.from(option -> Optional.empty());

    public final FakePlugin plugin = new FakePlugin();
    public final OffloadRuntime runtime = new OffloadRuntime(COMPILER, SETTINGS);
    public final AttachedBackend backend = runtime.attach(plugin);
    public final DeviceSlot slot = backend.slots().getFirst();
    public final Scope scope = new Scope(runtime, null, "test");
    public final Device device = scope.device("fake");

    public Rig() {
        device.resetHeap(new HeapSettings(4096, HeapSettings.Allocator.BUMP, true));
    }

    /** Loads a program whose kernel {@code k} takes one buffer. */
    public LoadedProgram load(Image.Mark... marks) {
        List<Parameter> parameters = List.of(new Parameter("p", ScalarType.OPAQUE, true, false));
        KernelSymbol k = new KernelSymbol("k", "k", true, parameters, true, Optional.empty(), ArgumentLayout.UNKNOWN);
        Image image = new Image(new Target.Unusable("none"), new byte[0], Map.of("k", k), Map.of(), Set.of(marks));
        return slot.programs().load(new Owner("test"), "k.c", image);
    }

    /** Does what the framework does when a reload updates the bundle. */
    public void exchange(Reload reload, FakePlugin next) {
        reload.expectStop();
        assertThat(backend.handOver()).isTrue();
        runtime.attach(next);
        reload.restore();
    }
}
