package org.offload4j.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The peer JCuda, over the same stand-in, used as its samples do. */
@State(Scope.Thread)
public class JCudaLaunches {
    private final CUfunction saxpy = new CUfunction();
    private final CUstream stream = new CUstream();
    private final CUdeviceptr x = new CUdeviceptr();
    private final CUdeviceptr y = new CUdeviceptr();

    @Setup
    public void open() throws IOException {
        // JCuda's own library then finds this one by its name.
        System.load(StandIns.library("cuda").toString());
        JCudaDriver.setExceptionsEnabled(true);
        JCudaDriver.cuInit(0);
        CUdevice device = new CUdevice();
        CUcontext context = new CUcontext();
        CUmodule module = new CUmodule();
        JCudaDriver.cuDeviceGet(device, 0);
        JCudaDriver.cuDevicePrimaryCtxRetain(context, device);
        JCudaDriver.cuCtxSetCurrent(context);
        JCudaDriver.cuStreamCreate(stream, 1);
        JCudaDriver.cuModuleLoadData(module, (Files.readString(StandIns.ptx()) + "\0").getBytes(UTF_8));
        JCudaDriver.cuModuleGetFunction(saxpy, module, "saxpy");
        JCudaDriver.cuMemAlloc(x, 16);
        JCudaDriver.cuMemAlloc(y, 16);
    }

    @Benchmark
    public void launchAndWait() {
        Pointer arguments =
                Pointer.to(Pointer.to(new int[] {3}), Pointer.to(new float[] {2}), Pointer.to(x), Pointer.to(y));
        JCudaDriver.cuLaunchKernel(saxpy, 4, 1, 1, 64, 1, 1, 0, stream, arguments, null);
        JCudaDriver.cuStreamSynchronize(stream);
    }
}
