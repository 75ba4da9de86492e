package org.offload4j.report;

import java.util.Arrays;
import org.offload4j.Capability;
import org.offload4j.Device;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.KernelFaultException;
import org.offload4j.OffloadGridKernel;
import org.offload4j.OffloadKernel;
import org.offload4j.Program;
import org.offload4j.Work;

/** The part that holds kernels in Java to the JVM's results and exceptions. It needs a compiler for the device. */
final class JavaKernels {
    private static final int ELEMENTS = 4096;
    private static final int BLOCK = 64;

    private JavaKernels() {}

    /** A fused product, a cast that does not saturate or a sum in another order would each change the result. */
    @OffloadKernel
    static void compute(int n, float[] x, double[] total) {
        Work.forEach(n, i -> x[i] = (i * 0.1f + 0.7f) / 3 + (int) (i * 1e7f) % 5 + (float) StrictMath.sin(i));
        Work.sum(n, i -> x[i] / 7.0, total);
    }

    @OffloadGridKernel
    static void reverse(int shift, float[] x) {
        float[] tile = Work.shared(float[].class, BLOCK);
        tile[Work.threadId(0) + shift] = x[Work.globalId(0)];
        Work.barrier();
        x[Work.globalId(0)] = Work.blockScan(tile[BLOCK - 1 - Work.threadId(0)]);
    }

    static void check(Trial trial) {
        Device device = trial.device();
        if (!device.info().capabilities().contains(Capability.BARRIERS)
                || !Boolean.getBoolean("offload4j.selftest.compile")) {
            trial.skip("needs a compiler for the device, and barriers");
            return;
        }
        float[] x = new float[ELEMENTS];
        double[] total = new double[1];
        Grid grid = Grid.of(ELEMENTS).withBlock(BLOCK);
        compute(ELEMENTS, x, total);
        Work.run(grid, () -> reverse(0, x));
        try (Program program = device.compile(JavaKernels.class);
                DeviceQueue queue = device.newQueue()) {
            var deviceX = queue.upload(new float[ELEMENTS]);
            var deviceTotal = queue.upload(new double[1]);
            expectBadIndex(() -> queue.run(program.kernel("compute"), grid, ELEMENTS + 1, deviceX, deviceTotal));
            expectBadIndex(() -> queue.run(program.kernel("reverse"), grid, 1, deviceX));
            queue.launch(program.kernel("compute"), grid, ELEMENTS, deviceX, deviceTotal);
            queue.launch(program.kernel("reverse"), grid, 0, deviceX);
            Failure.unless(Arrays.equals(queue.download(deviceTotal), total), "Work.sum differs from the JVM's");
            Failure.unless(Arrays.equals(queue.download(deviceX), x), "the elements differ from the JVM's");
            trial.pass("two bad indices were exceptions, and the results then had the JVM's bits");
        }
    }

    private static void expectBadIndex(Runnable launch) {
        String message = Faults.expect(KernelFaultException.class, launch);
        Failure.unless(message.contains("out of bounds"), "the exception is not that of a bad index: " + message);
    }
}
