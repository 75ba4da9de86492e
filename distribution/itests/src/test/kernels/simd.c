/* Sums of reals, with #pragma omp simd in each of its places and without it. */
#include <offload.h>

#define SUMMING_FOR(i, n) _Pragma("omp simd reduction(+ : sum)") OFFLOAD_FOR(i, n)

OFFLOAD_KERNEL(plain, long n, __global const float *x, __global const float *y, __global float *dot) {
    float sum = 0;
    OFFLOAD_FOR(i, n) sum += x[i] * y[i];
    offload_atomic_add(dot, sum);
}

OFFLOAD_KERNEL(shared, long n, __global const float *x, __global const float *y, __global float *dot) {
    float sum = 0;
#pragma omp simd reduction(+ : sum) /* A comment can stand here. */
    OFFLOAD_FOR(i, n) sum += x[i] * y[i];
    offload_atomic_add(dot, sum);
}

OFFLOAD_KERNEL(in_macro, long n, __global const float *x, __global const float *y, __global float *dot) {
    float sum = 0;
    SUMMING_FOR(i, n) sum += x[i] * y[i];
    offload_atomic_add(dot, sum);
}

OFFLOAD_KERNEL(inner, long rows, long n, __global const float *x, __global const float *y, __global float *dots) {
    OFFLOAD_FOR(row, rows) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (long i = 0; i < n; i++) sum += x[row * n + i] * y[i];
        dots[row] = sum;
    }
}

OFFLOAD_KERNEL(sums, int n, __global float *all, __global float *row, __global int *turns) {
    float sum = 0;
    int mine = 0, limit = n;
    /* The count is evaluated once. */
    // clang-format off
#pragma omp simd reduction(+ : sum) \
                 reduction(+ : mine)
    OFFLOAD_FOR(i, limit++) sum += (int)i, mine++;
    // clang-format on
    offload_atomic_add(all, sum);
    offload_atomic_add(turns, mine * (limit - n));
    OFFLOAD_FOR(only, 1) {
        float inner = 0;
#pragma omp simd reduction(+ : inner)
        for (int i = 0; i < n; i++) inner += i;
        *row = inner;
    }
}

/* Takes a subnormal number and three zeros. */
OFFLOAD_KERNEL(specials, __global float *x) {
    OFFLOAD_FOR(only, 1) {
        x[0] *= 2;
        x[1] = isnan(x[1] / x[2]) != 0;
        x[2] = isinf(logf(x[2])) != 0;
        x[3] = expf(x[3] - 100) > 0;
    }
}
