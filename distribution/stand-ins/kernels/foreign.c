/* The twins of the tests' kernels that other compilers build, and that so carry no source hash. */
#include <offload.h>

OFFLOAD_GLOBAL int counter = 3;
OFFLOAD_GLOBAL float table[4];

OFFLOAD_GRID_KERNEL(saxpy, int n, float a, const float *x, float *y) {
    long i = offload_global_id(0);
    if (i < n) y[i] += a * x[i];
}

OFFLOAD_GRID_KERNEL(mixed, char c, double d, short s, float *out) { *out = c + d + s + counter + table[(int)c]; }
