package org.offload4j.itests.support;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Event;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.Launch;
import org.offload4j.MemoryKind;
import org.offload4j.Offload;
import org.offload4j.ReloadReport;

/** One of every kind of handle on a device, with content that each step checks and changes. */
public final class Job {
    private static final int LENGTH = 1_500_000; // more than one piece of staging memory

    private final DeviceQueue queue;
    private final Kernel saxpy;
    private final DeviceBuffer<float[]> ones;
    private final DeviceBuffer<float[]> large;
    private final DeviceBuffer<float[]> tail;
    private final DeviceBuffer<float[]> pinned;
    private final MemorySegment view;
    private final Launch launch;
    private final Event first;
    private final Duration firstTime;
    private int steps;

    public Job(Device device) {
        queue = device.newTimedQueue();
        saxpy = device.compile(Checkout.example("saxpy.c")).kernel("saxpy");
        ones = queue.upload(new float[] {1, 1, 1});
        large = queue.upload(expected());
        tail = large.slice(LENGTH - 3, 3);
        pinned = device.allocate(float[].class, 3, MemoryKind.PINNED);
        view = pinned.segment();
        launch = saxpy.bind(Grid.of(3), 3, 1f, ones, tail);
        first = queue.copy(tail, pinned);
        firstTime = first.elapsed();
    }

    /** Leaves work in the queue. */
    public void submit() {
        queue.launch(launch);
        queue.launch(saxpy, Grid.of(3), 3, 1f, ones, tail);
        queue.copy(tail, pinned);
        steps += 2;
    }

    public void verify() {
        float[] expected = expected();
        assertThat(Arrays.mismatch(queue.download(large), expected))
                .as("the first wrong element")
                .isEqualTo(-1);
        assertThat(view.toArray(JAVA_FLOAT)).isEqualTo(Arrays.copyOfRange(expected, LENGTH - 3, LENGTH));
        assertThat(first.elapsed()).isEqualTo(firstTime);
        assertThat(queue.mark().elapsedSince(first)).isBetween(Duration.ZERO, Duration.ofHours(1));
    }

    private float[] expected() {
        float[] values = new float[LENGTH];
        for (int i = 0; i < LENGTH; i++) {
            values[i] = (float) (i + (i >= LENGTH - 3 ? steps : 0));
        }
        return values;
    }

    /** Reloads the devices' backend twice, with work in their queues. */
    public static void assertSurvivesReloads(Offload offload, String backend, Device... devices) {
        List<Job> jobs = Stream.of(devices).map(Job::new).toList();
        for (int time = 0; time < 2; time++) {
            jobs.forEach(Job::submit);
            ReloadReport report = offload.backends().reload(backend);
            assertThat(report.bytesMoved()).isGreaterThan(4L * LENGTH * devices.length);
            assertThat(report.revoked()).isEmpty();
            jobs.forEach(Job::verify);
        }
        jobs.forEach(Job::submit);
        jobs.forEach(Job::verify);
    }
}
