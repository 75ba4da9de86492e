// Kernels that know nothing of offload.h.
struct triple {
    int a, b, c;
};

__device__ int counter = 3;
__constant__ float table[4];

extern "C" __global__ void saxpy(int n, float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}

extern "C" __global__ void mixed(char c, double d, short s, float *out) { *out = c + d + s + counter + table[c]; }

extern "C" __global__ void by_value(triple t, int *out) { *out = t.c; }
