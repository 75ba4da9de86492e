/* The dot product of each row of a matrix with a query, as in a vector search. */
#include <offload.h>

OFFLOAD_KERNEL(natural, long rows, long n, __global const float *matrix, __global const float *query,
               __global float *dots) {
    OFFLOAD_FOR(row, rows) {
        float sum = 0;
        for (long i = 0; i < n; i++) sum += matrix[row * n + i] * query[i];
        dots[row] = sum;
    }
}

/* Of 8, 16 and 32, this is the quickest with gcc. */
enum { LANES = 16 };

OFFLOAD_KERNEL(unrolled, long rows, long n, __global const float *matrix, __global const float *query,
               __global float *dots) {
    OFFLOAD_FOR(row, rows) {
        float sums[LANES] = {0}, sum = 0;
        long i = 0;
        for (; i + LANES <= n; i += LANES)
            for (int lane = 0; lane < LANES; lane++) sums[lane] += matrix[row * n + i + lane] * query[i + lane];
        for (; i < n; i++) sum += matrix[row * n + i] * query[i];
        for (int lane = 0; lane < LANES; lane++) sum += sums[lane];
        dots[row] = sum;
    }
}
