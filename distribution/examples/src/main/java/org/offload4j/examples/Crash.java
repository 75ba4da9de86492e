package org.offload4j.examples;

import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceLostException;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.KernelSource;
import org.offload4j.Offload;

/** The demo's last step: a kernel with a wild pointer, on the host backend in a child process. */
final class Crash {
    private static final String SETTING = "offload4j.host.isolated";
    private static final KernelSource SOURCE = KernelSource.text("stamp.c", """
            #include <offload.h>
            OFFLOAD_KERNEL(stamp, long at, __global int *pixels) { pixels[at] = 42; }
            """);

    private Crash() {}

    static void survive(Offload offload, Journal journal) {
        if (offload.devices().stream().noneMatch(device -> device.id().equals("host:0"))) {
            return;
        }
        journal.heading("Surviving a crash: the host backend starts again, in a child process");
        System.setProperty(SETTING, "on");
        try {
            offload.backends().stop("host");
            offload.backends().start("host");
            try {
                stamp(offload, 1L << 50);
                throw new DemoFailure("the wild pointer did not crash its kernel");
            } catch (DeviceLostException e) {
                int pixel = stamp(offload, 0);
                journal.note("demo", "caught: " + e.getMessage());
                journal.note("demo", "the backend has restarted, and the same kernel with a good index wrote " + pixel);
            }
        } finally {
            System.clearProperty(SETTING);
        }
    }

    private static int stamp(Offload offload, long at) {
        try (Offload scope = offload.newScope()) {
            DeviceQueue queue = scope.device("host").newQueue();
            DeviceBuffer<int[]> pixels = queue.upload(new int[1]);
            queue.launch(queue.device().compile(SOURCE).kernel("stamp"), Grid.of(1), at, pixels);
            return queue.download(pixels)[0];
        }
    }
}
