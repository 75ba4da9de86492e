package org.offload4j.benchmarks;

import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_platform_id;
import org.jocl.cl_program;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The peer JOCL, on the first OpenCL device. As ours does, a launch passes its arguments anew. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class JoclWork {
    private static final String SOURCE =
            "kernel void saxpy(float a, global const float *x, global float *y) { size_t i = get_global_id(0); y[i] += a * x[i]; }";

    @Param("1")
    public long floats;

    private final float[] small = new float[256];
    private cl_context context;
    private cl_command_queue queue;
    private cl_kernel kernel;
    private cl_mem x;
    private cl_mem y;

    @Setup
    public void open() {
        CL.setExceptionsEnabled(true);
        cl_platform_id[] platforms = new cl_platform_id[1];
        cl_device_id[] devices = new cl_device_id[1];
        CL.clGetPlatformIDs(1, platforms, null);
        CL.clGetDeviceIDs(platforms[0], CL.CL_DEVICE_TYPE_ALL, 1, devices, null);
        context = CL.clCreateContext(null, 1, devices, null, null, null);
        queue = CL.clCreateCommandQueueWithProperties(context, devices[0], null, null);
        cl_program program = CL.clCreateProgramWithSource(context, 1, new String[] {SOURCE}, null, null);
        CL.clBuildProgram(program, 0, null, null, null, null);
        kernel = CL.clCreateKernel(program, "saxpy", null);
        x = filled();
        y = filled();
    }

    private cl_mem filled() {
        cl_mem buffer = CL.clCreateBuffer(context, CL.CL_MEM_READ_WRITE, floats * Sizeof.cl_float, null, null);
        CL.clEnqueueFillBuffer(
                queue,
                buffer,
                Pointer.to(new float[] {0.25f}),
                Sizeof.cl_float,
                0,
                floats * Sizeof.cl_float,
                0,
                null,
                null);
        return buffer;
    }

    @Benchmark
    public void saxpy() {
        CL.clSetKernelArg(kernel, 0, Sizeof.cl_float, Pointer.to(new float[] {0.5f}));
        CL.clSetKernelArg(kernel, 1, Sizeof.cl_mem, Pointer.to(x));
        CL.clSetKernelArg(kernel, 2, Sizeof.cl_mem, Pointer.to(y));
        CL.clEnqueueNDRangeKernel(queue, kernel, 1, null, new long[] {floats}, null, 0, null, null);
        CL.clFinish(queue);
    }

    @Benchmark
    public void smallBuffer() {
        long bytes = (long) small.length * Sizeof.cl_float;
        cl_mem buffer = CL.clCreateBuffer(context, CL.CL_MEM_READ_WRITE, bytes, null, null);
        CL.clEnqueueWriteBuffer(queue, buffer, true, 0, bytes, Pointer.to(small), 0, null, null);
        CL.clReleaseMemObject(buffer);
    }
}
