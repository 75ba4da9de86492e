package org.offload4j.itests.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.offload4j.DeviceBuffer;
import org.offload4j.ErrorCode;
import org.offload4j.itests.support.SystemProperty;

/** A few live buffers can keep a large request from fitting. Each remedy in the manual works. */
class FragmentsIT extends WithTestBackend {
    private static final long SMALL = MIB / 4;
    private static final long LARGE = DEVICE_BYTES / 2;

    /** Fills three quarters of the device with small buffers, and then closes seven of every eight. */
    private List<DeviceBuffer<byte[]>> scatter() {
        List<DeviceBuffer<byte[]>> kept = new ArrayList<>();
        List<DeviceBuffer<byte[]>> brief = new ArrayList<>();
        for (int i = 0; i < DEVICE_BYTES * 3 / 4 / SMALL; i++) {
            (i % 8 == 0 ? kept : brief).add(device.allocate(SMALL));
        }
        brief.forEach(DeviceBuffer::close);
        return kept;
    }

    private void assertLargeDoesNotFit() {
        assertThat(device.trim()).isZero();
        assertThat(device.memory().cachedBytes()).isGreaterThan(LARGE);
        assertFails(() -> device.allocate(LARGE), ErrorCode.OUT_OF_MEMORY, "cached");
    }

    @Test
    void closingAllTheSurvivorsAndUploadingThemAgainMakesRoom() {
        List<DeviceBuffer<byte[]>> kept = scatter();
        assertLargeDoesNotFit();

        List<byte[]> saved = kept.stream().map(buffer -> queue.download(buffer)).toList();
        kept.forEach(DeviceBuffer::close);
        device.trim();
        saved.forEach(content -> queue.upload(content));

        assertThat(device.allocate(LARGE).byteSize()).isEqualTo(LARGE);
    }

    @Test
    void withoutPoolingEachBufferGoesBackByItself() {
        close();
        try (var _ = SystemProperty.set("pool.threshold", 0)) {
            open();
        }
        scatter();

        assertThat(device.allocate(LARGE).byteSize()).isEqualTo(LARGE);
    }

    @Test
    void slicesOfOneBufferHoldNoOtherChunk() {
        device.allocate(DEVICE_BYTES / 8);
        scatter().forEach(DeviceBuffer::close);

        assertThat(device.allocate(LARGE).byteSize()).isEqualTo(LARGE);
    }
}
