/* The CUDA driver API itself, on the first GPU. Usage: cuda launch|in|out LIBRARY SAXPY.PTX */
#include "api.h"
#include "measure.h"
#include <dlfcn.h>
#include <string.h>

enum { BYTES = 64 << 20 };

#define FUNCTIONS(X)            \
    X(cuInit)                   \
    X(cuDevicePrimaryCtxRetain) \
    X(cuCtxSetCurrent)          \
    X(cuStreamCreate)           \
    X(cuStreamSynchronize)      \
    X(cuMemAlloc_v2)            \
    X(cuMemAllocHost_v2)        \
    X(cuMemcpyHtoDAsync_v2) X(cuMemcpyDtoHAsync_v2) X(cuModuleLoadData) X(cuModuleGetFunction) X(cuLaunchKernel)
#define DECLARE(name) static __typeof__(name) *name##_at;
#define FIND(name) require((name##_at = dlsym(library, #name)) != NULL, "the driver lacks " #name);
#define CALL(name, ...) require(!name##_at(__VA_ARGS__), #name " failed")

FUNCTIONS(DECLARE)

static CUstream stream;
static CUfunction saxpy;
static CUdeviceptr x;
static void *pinned;

static void launch(void) {
    int n = 3;
    float a = 2;
    CALL(cuLaunchKernel, saxpy, 4, 1, 1, 64, 1, 1, 0, stream, (void *[]){&n, &a, &x, &x}, NULL);
    CALL(cuStreamSynchronize, stream);
}

static void copy_in(void) {
    CALL(cuMemcpyHtoDAsync_v2, x, pinned, BYTES, stream);
    CALL(cuStreamSynchronize, stream);
}

static void copy_out(void) {
    CALL(cuMemcpyDtoHAsync_v2, pinned, x, BYTES, stream);
    CALL(cuStreamSynchronize, stream);
}

int main(int argc, char **argv) {
    static char ptx[1 << 16];
    require(argc == 4, "usage: cuda launch|in|out LIBRARY SAXPY.PTX");
    void *library = dlopen(argv[2], RTLD_NOW);
    FILE *file = fopen(argv[3], "r");
    require(library && file && fread(ptx, 1, sizeof ptx - 1, file), "the driver or the PTX is missing");
    FUNCTIONS(FIND)
    CUcontext context;
    CUmodule module;
    CALL(cuInit, 0);
    CALL(cuDevicePrimaryCtxRetain, &context, 0);
    CALL(cuCtxSetCurrent, context);
    CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    CALL(cuMemAlloc_v2, &x, BYTES);
    CALL(cuMemAllocHost_v2, &pinned, BYTES);
    CALL(cuModuleLoadData, &module, ptx);
    CALL(cuModuleGetFunction, &saxpy, module, "saxpy");
    measure(!strcmp(argv[1], "launch") ? launch : !strcmp(argv[1], "in") ? copy_in : copy_out);
}
