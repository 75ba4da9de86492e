package org.offload4j.itests.lifecycle.client;

import java.util.function.Function;
import org.offload4j.Device;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.KernelFaultException;
import org.offload4j.OffloadKernel;
import org.offload4j.Work;

/** A client bundle's class that runs kernels of its own. */
public final class JavaKernelClient implements Function<Device, int[]> {
    record Step(int size) {}

    static final class Refused extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    @OffloadKernel
    static void advance(Step step, int[] values) {
        if (step.size() < 0) {
            throw new Refused();
        }
        Work.forEach(values.length, i -> values[i] += step.size());
    }

    /** Leaves its program and its queue open. */
    @Override
    public int[] apply(Device device) {
        DeviceQueue queue = device.newQueue();
        Kernel advance = device.compile(JavaKernelClient.class).kernel("advance");
        var buffer = queue.upload(new int[] {1, 2});
        try {
            queue.run(advance, Grid.of(2), new Step(-1), buffer);
        } catch (KernelFaultException e) {
            queue.run(advance, Grid.of(2), new Step(e.getCause() instanceof Refused ? 10 : 0), buffer);
        }
        int[] values = queue.download(buffer);
        queue.forEach(2, i -> values[i] *= 2);
        return values;
    }
}
