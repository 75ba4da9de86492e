/* An empty kernel on PoCL: enqueue, then finish. */
#define CL_TARGET_OPENCL_VERSION 200
#include "measure.h"
#include <CL/cl.h>
#include <string.h>

static cl_command_queue queue;
static cl_kernel kernel;

static void launch_and_finish(void) {
    size_t one = 1;
    require(!clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL) && !clFinish(queue),
            "the launch failed");
}

static cl_device_id find_pocl(void) {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    clGetPlatformIDs(16, platforms, &count);
    for (cl_uint i = 0; i < count && i < 16; i++) {
        char name[256] = "";
        cl_device_id device;
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (strstr(name, "Portable") && !clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL))
            return device;
    }
    require(0, "PoCL offers no CPU device");
    return NULL;
}

int main(void) {
    const char *source = "kernel void empty(void) {}";
    cl_device_id device = find_pocl();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    require(!clBuildProgram(program, 1, &device, "", NULL, NULL), "the kernel did not build");
    kernel = clCreateKernel(program, "empty", NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    measure(launch_and_finish);
}
