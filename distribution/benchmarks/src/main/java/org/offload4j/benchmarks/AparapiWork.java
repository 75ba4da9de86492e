package org.offload4j.benchmarks;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.device.OpenCLDevice;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Aparapi on PoCL. Its transfers are explicit, so that its arrays stay on the device as our buffers do. */
@State(Scope.Thread)
public class AparapiWork {
    private final OpenCLDevice device =
            OpenCLDevice.listDevices(Device.TYPE.CPU).getFirst();
    private final Kernel saxpy = new Saxpy();
    private final Kernel product = new Product();
    private final Range line = device.createRange(JavaKernels.FLOATS);
    private final Range square = device.createRange2D(JavaKernels.MATRIX, JavaKernels.MATRIX);

    /** Aparapi would otherwise fall back to Java threads in silence. */
    abstract static class OnlyOpenCl extends Kernel {
        OnlyOpenCl() {
            setExplicit(true);
        }

        @Override
        public boolean isAllowDevice(Device device) {
            return device instanceof OpenCLDevice;
        }
    }

    static final class Saxpy extends OnlyOpenCl {
        private final float[] x = JavaWork.numbers(JavaKernels.FLOATS, 2);
        private final float[] y = JavaWork.numbers(JavaKernels.FLOATS, 3);

        @Override
        public void run() {
            int i = getGlobalId();
            y[i] += 0.5f * x[i];
        }
    }

    static final class Product extends OnlyOpenCl {
        private final float[] a = JavaWork.numbers(JavaKernels.MATRIX * JavaKernels.MATRIX, 1);
        private final float[] b = JavaWork.numbers(a.length, 2);
        private final float[] c = new float[a.length];

        @Override
        public void run() {
            int column = getGlobalId(0);
            int row = getGlobalId(1);
            float sum = 0;
            for (int k = 0; k < JavaKernels.MATRIX; k++) {
                sum += a[row * JavaKernels.MATRIX + k] * b[k * JavaKernels.MATRIX + column];
            }
            c[row * JavaKernels.MATRIX + column] = sum;
        }
    }

    @Benchmark
    public void saxpy() {
        run(saxpy, line);
    }

    @Benchmark
    public void product() {
        run(product, square);
    }

    private static void run(Kernel kernel, Range range) {
        if (!kernel.execute(range).isRunningCL()) {
            throw new IllegalStateException("Aparapi did not use OpenCL");
        }
    }

    @TearDown
    public void close() {
        saxpy.dispose();
        product.dispose();
    }
}
