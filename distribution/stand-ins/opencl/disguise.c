/*
 * Stands in front of the ICD loader, and makes a driver for CPUs look like another device. The tests build it with:
 *
 *   AS_GPU          it calls itself a GPU, whose shared memory is only coarse-grained
 *   NO_DOUBLE       its compiler has no double, and takes the word for an error
 *   NO_64_ATOMICS   its compiler has no 64-bit atomics
 *   SAVE_AS="file"  each source is written to the file, and an empty program is built in its place
 */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

#ifdef AS_GPU
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void *answer, size_t *size) {
    cl_int status = NEXT(clGetDeviceInfo)(device, name, room, answer, size);
    if (status != CL_SUCCESS || !answer) return status;
    if (name == CL_DEVICE_TYPE) *(cl_device_type *)answer = CL_DEVICE_TYPE_GPU;
    if (name == CL_DEVICE_SVM_CAPABILITIES) *(cl_device_svm_capabilities *)answer = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
    return status;
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    return flags & CL_MEM_SVM_FINE_GRAIN_BUFFER ? NULL : NEXT(clSVMAlloc)(context, flags, size, alignment);
}
#endif

/* The backend passes one string, which ends with a zero. */
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                                     cl_int *status) {
    if (count != 1 || lengths) abort();
    const char *parts[] = {
#ifdef NO_DOUBLE
        "#undef cl_khr_fp64\n#undef __opencl_c_fp64\n#define double this_device_has_no_double\n"
#endif
#ifdef NO_64_ATOMICS
        "#undef cl_khr_int64_base_atomics\n#undef cl_khr_int64_extended_atomics\n"
#endif
        "\n",
        strings[0]};
#ifdef SAVE_AS
    FILE *file = fopen(SAVE_AS, "w");
    if (!file || fputs(strings[0], file) < 0 || fclose(file)) abort();
    parts[1] = "kernel void empty(void) {}";
#endif
    return NEXT(clCreateProgramWithSource)(context, 2, parts, NULL, status);
}
