package org.offload4j.runtime.core;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Launch;
import org.offload4j.MemoryKind;
import org.offload4j.OffloadException;
import org.offload4j.Parameter;
import org.offload4j.ScalarType;
import org.offload4j.races.Race;
import org.offload4j.runtime.compile.KernelCompiler;
import org.offload4j.runtime.config.Settings;
import org.offload4j.runtime.image.Image;
import org.offload4j.runtime.image.KernelSymbol;
import org.offload4j.runtime.image.Target;
import org.offload4j.spi.ArgumentLayout;
import org.offload4j.spi.Leases;

/** A close races a launch: either the launch is refused, or what it uses stays. */
class CloseTest {
    private static final Settings SETTINGS = Settings.from(option -> Optional.empty());
    private static final KernelCompiler COMPILER = new KernelCompiler(Map.of());
    private static final Image IMAGE = new Image(
            new Target.Unusable("none"),
            new byte[0],
            Map.of(
                    "k",
                    new KernelSymbol(
                            "k",
                            "k",
                            true,
                            List.of(new Parameter("p", ScalarType.OPAQUE, true, false)),
                            false,
                            Optional.empty(),
                            ArgumentLayout.UNKNOWN)),
            Map.of(),
            Set.of());

    private static final class Scene {
        final StuckDevice driver = new StuckDevice();
        final DeviceHandle device = withoutSweeperThread(
                        new OffloadRuntime(COMPILER, SETTINGS).attach(Leases.on(driver)))
                .slots()
                .getFirst()
                .open("test");
        final ProgramHandle program = new ProgramHandle(device, "k.c", IMAGE, driver);
        final DeviceQueue queue = device.newQueue();
        final DeviceBuffer<byte[]> buffer = device.allocate(256);
        final Launch launch = program.kernel("k").bind(Grid.of(1), buffer);

        void launch() {
            try {
                queue.launch(launch);
            } catch (OffloadException ignored) {
                // The close came first.
            }
        }
    }

    @Test
    void ofABuffer() {
        Race.check(() -> {
            Scene scene = new Scene();
            AtomicLong reused = new AtomicLong();
            Race.together(scene::launch, () -> {
                scene.buffer.close();
                reused.set(scene.device
                        .allocate(byte[].class, 256, MemoryKind.DEVICE)
                        .start());
            });
            assertNotEquals(reused.get(), scene.driver.launchedOn);
        });
    }

    @Test
    void ofAProgram() {
        Race.check(() -> {
            Scene scene = new Scene();
            Race.together(scene::launch, scene.program::close);
            assertFalse(scene.driver.unloaded && scene.driver.launchedOn != 0);
        });
    }

    /** Lincheck cannot schedule a virtual thread, so the sweeper is told that it has one. */
    private static AttachedBackend withoutSweeperThread(AttachedBackend backend) {
        try {
            Field running = Sweeper.class.getDeclaredField("running");
            running.setAccessible(true);
            ((AtomicBoolean) running.get(backend.sweeper)).set(true);
            return backend;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
