package org.offload4j.runtime.handles;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.Launch;
import org.offload4j.MemoryKind;
import org.offload4j.OffloadException;
import org.offload4j.Parameter;
import org.offload4j.ScalarType;
import org.offload4j.races.Race;
import org.offload4j.runtime.backend.AttachedBackend;
import org.offload4j.runtime.backend.DeviceSlot;
import org.offload4j.runtime.backend.OffloadRuntime;
import org.offload4j.runtime.config.Settings;
import org.offload4j.runtime.device.Owner;
import org.offload4j.runtime.image.Image;
import org.offload4j.runtime.image.KernelSymbol;
import org.offload4j.runtime.image.Target;
import org.offload4j.runtime.kernel.LoadedProgram;
import org.offload4j.runtime.queue.Sweeper;
import org.offload4j.spi.ArgumentLayout;
import org.offload4j.spi.Leases;

/** A close races a launch: either the launch is refused, or what it uses stays. */
class CloseTest {
    private static final Settings SETTINGS = Settings.from(option -> Optional.empty());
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

    private final AtomicInteger accepted = new AtomicInteger();
    private final AtomicInteger refused = new AtomicInteger();
    private final AtomicInteger failed = new AtomicInteger();

    private final class Scene {
        final StuckDevice driver = new StuckDevice();
        final DeviceSlot slot = withoutSweeperThread(new OffloadRuntime(null, SETTINGS).attach(Leases.on(driver)))
                .slots()
                .getFirst();
        final DeviceHandle device = new DeviceHandle(slot, null, new Owner("test"));
        final LoadedProgram program = slot.programs().load(new Owner("test"), "k.c", IMAGE);
        final DeviceQueue queue = device.newQueue();
        final DeviceBuffer<byte[]> buffer = device.allocate(256);
        final Launch launch = program.kernel("k").bind(Grid.of(1), buffer);

        void launch() {
            try {
                queue.launch(launch);
                accepted.incrementAndGet();
            } catch (OffloadException e) {
                (e.code() == ErrorCode.CLOSED ? refused : failed).incrementAndGet();
            }
        }
    }

    @AfterEach
    void eachSideHasWonSomeRaces() {
        assertThat(accepted).hasPositiveValue();
        assertThat(refused).hasPositiveValue();
        assertThat(failed).hasValue(0);
    }

    @Test
    void ofABuffer() {
        Race.check(() -> {
            Scene scene = new Scene();
            AtomicLong reused = new AtomicLong();
            return Race.of(scene::launch, () -> {
                        scene.buffer.close();
                        reused.set(scene.device
                                .allocate(byte[].class, 256, MemoryKind.DEVICE)
                                .start());
                    })
                    .then(() -> {
                        assertNotEquals(reused.get(), scene.driver.launchedOn);
                    });
        });
    }

    @Test
    void ofAProgram() {
        Race.check(() -> {
            Scene scene = new Scene();
            return Race.of(scene::launch, scene.program::close).then(() -> {
                assertFalse(scene.driver.unloaded && scene.driver.launchedOn != 0);
            });
        });
    }

    /** Lincheck cannot schedule a virtual thread, so the sweeper is told that it has one. */
    private static AttachedBackend withoutSweeperThread(AttachedBackend backend) {
        try {
            Field running = Sweeper.class.getDeclaredField("running");
            running.setAccessible(true);
            running.setBoolean(backend.sweeper(), true);
            return backend;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
