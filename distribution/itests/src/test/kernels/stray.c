/* Kernels that write where they should not, for checked mode. */
#include <offload.h>

OFFLOAD_KERNEL(paint, long first, long n, __global float *canvas) {
    OFFLOAD_FOR(i, n) canvas[first + i] = 42;
}

OFFLOAD_KERNEL(add, long n, __global const float *x, __global float *y) {
    OFFLOAD_FOR(i, n) y[i] += x[i];
}

OFFLOAD_KERNEL(assign, long n, __global const float *x, __global float *y) {
    OFFLOAD_FOR(i, n) y[i] = x[i];
}

OFFLOAD_KERNEL(clear_byte, long at, __global signed char *bytes) {
    OFFLOAD_FOR(i, 1) bytes[at] = 0;
}

OFFLOAD_KERNEL(scribble, long at, __global const float *input) {
    OFFLOAD_FOR(i, 1) ((__global float *)input)[at] = 42;
}
