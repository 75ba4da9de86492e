package org.offload4j.itests.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.offload4j.Device;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Logged;
import org.offload4j.itests.support.SystemProperty;

/** The configuration file that a release shipped still works, with each of its settings switched on. */
class ReleasedSettingsIT {
    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource("org.offload4j.itests.support.Checkout#releases")
    void everySettingIsStillKnown(Path release) throws IOException {
        String shipped = Files.readString(release.resolve("offload4j.conf"));
        Path file = Files.writeString(folder.resolve("offload4j.conf"), shipped.replaceAll("(?m)^#(?=\\w)", ""));
        try (var _ = SystemProperty.set("config", file);
                var logged = new Logged();
                var offload = Offload.open()) {
            Device device = offload.defaultDevice();
            DeviceQueue queue = device.newQueue();
            var y = queue.upload(new float[] {1, 2, 3});
            queue.run(device.compile(Checkout.example("saxpy.c")).kernel("saxpy"), Grid.of(3), 3, 2f, y, y);

            assertThat(queue.download(y)).containsExactly(3, 6, 9);
            assertThat(logged.messages).as("the warnings of unknown settings").isEmpty();
            // The file's quota of 1G shows that it was read, since there is none by default.
            assertThatThrownBy(() -> device.allocate((1L << 30) + 1))
                    .isInstanceOf(OffloadException.class)
                    .hasMessageContaining("quota");
        }
    }
}
