package org.offload4j.opencl;

import org.offload4j.spi.NativeFunction;

/** The functions of OpenCL 2.0 that this backend calls. The letters are those of {@link NativeFunction}. */
enum ClFunction {
    clGetPlatformIDs("ill"),
    clGetPlatformInfo("lilll"),
    clGetDeviceIDs("llill"),
    clGetDeviceInfo("lilll"),
    clCreateContext("lillll"),
    clReleaseContext("l"),
    clSVMAlloc("llli"),
    clSVMFree("ll"),
    clCreateCommandQueueWithProperties("llll"),
    clReleaseCommandQueue("l"),
    clFlush("l"),
    clFinish("l"),
    clCreateProgramWithSource("lilll"),
    clBuildProgram("lillll"),
    clGetProgramInfo("lilll"),
    clGetProgramBuildInfo("llilll"),
    clReleaseProgram("l"),
    clCreateKernel("lll"),
    clGetKernelInfo("lilll"),
    clGetKernelArgInfo("liilll"),
    clGetKernelWorkGroupInfo("llilll"),
    clReleaseKernel("l"),
    clSetKernelArg("lill"),
    clSetKernelArgSVMPointer("lil"),
    clEnqueueNDRangeKernel("llilllill"),
    clEnqueueSVMMemcpy("lilllill"),
    clEnqueueSVMMemFill("lllllill"),
    clEnqueueBarrierWithWaitList("lill"),
    clGetEventInfo("lilll"),
    clGetEventProfilingInfo("lilll"),
    clWaitForEvents("il"),
    clRetainEvent("l"),
    clReleaseEvent("l");

    final String parameters;

    ClFunction(String parameters) {
        this.parameters = parameters;
    }
}
