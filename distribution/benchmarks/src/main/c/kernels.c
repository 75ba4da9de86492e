#include "work.h"
#include <offload.h>

OFFLOAD_KERNEL(empty, void) {}

OFFLOAD_KERNEL(saxpy, long n, float a, __global const float *x, __global float *y) {
    OFFLOAD_FOR(i, n) y[i] += a * x[i];
}

OFFLOAD_KERNEL(compute, long n, __global const float *x, __global float *y) {
    OFFLOAD_FOR(i, n) y[i] = iterate(x[i]);
}
