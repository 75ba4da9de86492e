/* The kernels of the class JavaWork, as one would write them in C, with no checks. */
#include <offload.h>

OFFLOAD_KERNEL(saxpy, int n, float a, __global const float *x, __global float *y) {
    OFFLOAD_FOR(i, n) y[i] += a * x[i];
}

OFFLOAD_KERNEL(stencil, int n, __global const float *in, __global float *out) {
    OFFLOAD_FOR(row, n - 2) {
        for (long column = 0; column < n - 2; column++) {
            long at = (row + 1) * n + column + 1;
            out[at] = 0.25f * (in[at - 1] + in[at + 1] + in[at - n] + in[at + n]);
        }
    }
}

OFFLOAD_KERNEL(product, int n, __global const float *a, __global const float *b, __global float *c) {
    OFFLOAD_FOR(row, n) {
        for (long column = 0; column < n; column++) {
            float sum = 0;
            for (long k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
            c[row * n + column] = sum;
        }
    }
}
