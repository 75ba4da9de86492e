package org.offload4j.itests.vendors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.Device;
import org.offload4j.DeviceInfo;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.KernelSource;
import org.offload4j.Offload;
import org.offload4j.Program;
import org.offload4j.itests.support.Logged;
import org.offload4j.itests.support.SystemProperty;

/** The launch shapes that a GPU gets, run by PoCL behind a library that has it call itself a GPU. */
class GpuShapesIT {
    private static final KernelSource KERNELS = KernelSource.text("shapes.c", """
        #include <offload.h>

        OFFLOAD_KERNEL(sum, long n, __global const float *x, __global float *total) {
            float mine = 0;
            OFFLOAD_FOR(i, n) mine += x[i];
            offload_atomic_add(total, mine);
        }

        OFFLOAD_GRID_KERNEL(visit, long width, long height, __global int *visits) {
            long x = offload_global_id(0), y = offload_global_id(1);
            if (x < width && y < height) visits[y * width + x] += 1;
        }
        """);

    private static Offload offload;
    private static Device gpu;
    private static Program program;

    @BeforeAll
    static void open(@TempDir Path folder) {
        try (var _ = SystemProperty.set("opencl.library", OpenClDisguise.build(folder, "AS_GPU"))) {
            offload = Offload.open();
            gpu = offload.device("opencl");
        }
        assertThat(gpu.info().type()).isEqualTo(DeviceInfo.Type.GPU);
        program = gpu.compile(KERNELS);
    }

    @AfterAll
    static void close() {
        if (offload != null) {
            offload.close();
        }
    }

    /** With a work-item for each element, the total would stop at 2^24, where adding one no longer changes a float. */
    @Test
    void theManualsSumOfTwentyMillionOnesIsRight() {
        int count = 20_000_000;
        try (DeviceQueue queue = gpu.newQueue();
                var ones = gpu.allocate(float[].class, count)) {
            var total = queue.upload(new float[1]);
            queue.fill(ones, 1f);

            queue.launch(program.kernel("sum"), Grid.of(count), count, ones, total);

            assertThat(queue.download(total)[0]).isCloseTo(count, withinPercentage(0.1));
        }
    }

    @Test
    void anAwkwardGridIsLoggedOnceAndTheAdviceWorks() {
        try (DeviceQueue queue = gpu.newQueue();
                Logged log = new Logged()) {
            var visits = queue.upload(new int[1021 * 769]);

            queue.launch(program.kernel("visit"), Grid.covering(1021, 769, 32, 8), 1021, 769, visits);
            assertThat(log.messages).isEmpty();
            queue.launch(program.kernel("visit"), Grid.of(1021, 769), 1021, 769, visits);
            queue.launch(program.kernel("visit"), Grid.of(1021, 769), 1021, 769, visits);

            assertThat(log.messages).singleElement().asString().contains("visit", "Grid.covering(1021, 769, 32, 8)");
            assertThat(Arrays.stream(queue.download(visits)).distinct()).containsExactly(3);
        }
    }
}
