/* A kernel on PoCL: enqueue, then finish. Usage: pocl [saxpy FLOATS | matmul CHECKOUT SIZE], where the default is an
 * empty kernel. */
#define CL_TARGET_OPENCL_VERSION 200
#include "measure.h"
#include <CL/cl.h>
#include <string.h>
#include <unistd.h>

static cl_command_queue queue;
static cl_kernel kernel;

static size_t grid[2] = {1, 1}, block[2] = {1, 1};
static cl_uint dimensions = 1;

static void launch_and_finish(void) {
    require(!clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, grid, block[0] ? block : NULL, 0, NULL, NULL) &&
                !clFinish(queue),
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

static void build(cl_context context, cl_device_id device, const char *source, const char *options, const char *name) {
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    require(!clBuildProgram(program, 1, &device, options, NULL, NULL), "the kernel did not build");
    kernel = clCreateKernel(program, name, NULL);
}

/* As OpenCL is usually written: a work-item for each element, in blocks of the driver's choice. */
static void saxpy(cl_context context, cl_device_id device, size_t floats) {
    build(context, device,
          "kernel void saxpy(float a, global const float *x, global float *y) { size_t i = get_global_id(0); y[i] += a "
          "* x[i]; }",
          "", "saxpy");
    clSetKernelArg(kernel, 0, sizeof(float), &(float){0.5f});
    for (int i = 1; i <= 2; i++) {
        cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, floats * sizeof(float), NULL, NULL);
        clEnqueueFillBuffer(queue, buffer, &(float){0.25f}, sizeof(float), 0, floats * sizeof(float), 0, NULL, NULL);
        clSetKernelArg(kernel, i, sizeof buffer, &buffer);
    }
    grid[0] = floats, block[0] = 0;
    measure(launch_and_finish);
}

/* The very file of the example, through offload.h's layer for OpenCL. */
static void matmul(cl_context context, cl_device_id device, const char *checkout, cl_long size) {
    require(!chdir(checkout), "no such checkout");
    build(context, device, "#include <matmul.c>", "-I device-rtl/include -I distribution/examples/kernels",
          "offload__kernel_matmul");
    cl_mem matrices[3];
    for (int i = 0; i < 3; i++) {
        matrices[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, size * size * sizeof(float), NULL, NULL);
        clEnqueueFillBuffer(queue, matrices[i], &(float){0.5f}, sizeof(float), 0, size * size * sizeof(float), 0, NULL,
                            NULL);
        clSetKernelArg(kernel, i, sizeof size, &size);
        clSetKernelArg(kernel, 3 + i, sizeof(cl_mem), &matrices[i]);
        clSetKernelArg(kernel, 6 + i, sizeof(cl_ulong), &(cl_ulong){0});
    }
    clSetKernelArg(kernel, 9, sizeof(cl_long), NULL);
    grid[0] = grid[1] = size, block[0] = block[1] = 16, dimensions = 2;
    measure(launch_and_finish);
    float first = 0;
    clEnqueueReadBuffer(queue, matrices[2], CL_TRUE, 0, sizeof first, &first, 0, NULL, NULL);
    require(first == size / 4.0f, "the product is wrong");
}

int main(int argc, char **argv) {
    cl_device_id device = find_pocl();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    if (argc == 3) {
        saxpy(context, device, atol(argv[2]));
    } else if (argc == 4) {
        matmul(context, device, argv[2], atol(argv[3]));
    } else {
        build(context, device, "kernel void empty(void) {}", "", "empty");
        measure(launch_and_finish);
    }
}
