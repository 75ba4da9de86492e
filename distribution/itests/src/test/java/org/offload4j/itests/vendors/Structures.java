package org.offload4j.itests.vendors;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import org.offload4j.Device;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Launch;
import org.offload4j.Offload;
import org.offload4j.Program;
import org.offload4j.ReloadOptions;

/** What every backend that passes structures by value must do with {@code structures.cl}. */
final class Structures {
    private static final double[] UNPACKED = {-1, 200, 202, -2, -4, 5, 6.5, 7, 8, 9.5};

    private Structures() {}

    static void assertArrive(Offload offload, Device device, Program program) {
        MemorySegment sheet = MemorySegment.ofArray(new long[4]);
        sheet.set(JAVA_BYTE, 0, (byte) 5);
        sheet.set(JAVA_DOUBLE, 8, 6.5);
        sheet.set(JAVA_INT, 24, 7);
        DeviceQueue queue = device.newQueue();
        var out = queue.upload(new double[UNPACKED.length]);
        Object[] arguments = {
            -1,
            MemorySegment.ofArray(new byte[] {(byte) 200, (byte) 201, (byte) 202}),
            -2,
            MemorySegment.ofArray(new short[] {3, -4}),
            sheet,
            MemorySegment.ofArray(new short[] {8, 0}),
            MemorySegment.ofArray(new float[] {0, 0, 0, 9.5f}),
            out
        };
        Launch launch = program.kernel("unpack").bind(Grid.of(1), arguments);
        sheet.fill((byte) 0);

        queue.run(launch);
        assertThat(queue.download(out)).containsExactly(UNPACKED);

        queue.fill(out, 0);
        offload.backends().reload(device.id().replaceFirst(":.*", ""), ReloadOptions.DEFAULT);
        queue.launch(launch);
        assertThat(queue.download(out)).containsExactly(UNPACKED);

        arguments[4] = sheet.asSlice(0, 28);
        assertThatThrownBy(() -> launch.kernel().bind(Grid.of(1), arguments))
                .hasMessageContainingAll(
                        "argument 5 of unpack (bytes[32] ", "of 32 bytes, but got a segment of 28 bytes");
        assertThatThrownBy(() -> program.kernel("too_much")).hasMessageContaining("too_much cannot be launched");
    }
}
