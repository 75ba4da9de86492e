/* Our very file for Black-Scholes, as plain C with OpenMP and the C library's vector maths. Usage: prices OPTIONS */
#include "measure.h"
#include <math.h>
#include <sys/mman.h>

/* Its offload.h is found, and skipped. */
#define OFFLOAD_H
#define OFFLOAD_KERNEL(name, ...) static void name(__VA_ARGS__)
#define OFFLOAD_FOR(i, n) _Pragma("omp parallel for simd") for (long i = 0; i < (n); i++)
#define __global
#include <black_scholes.c>

static long n;
static float *arrays[5];

static void price(void) { black_scholes(n, 0.02f, 0.3f, arrays[0], arrays[1], arrays[2], arrays[3], arrays[4]); }

int main(int argc, char **argv) {
    require(argc == 2, "usage: prices OPTIONS");
    n = atol(argv[1]);
    for (int array = 0; array < 5; array++) {
        /* With huge pages, as the host backend's memory has. */
        arrays[array] = aligned_alloc(2 << 20, n * sizeof(float));
        require(arrays[array] != NULL, "out of memory");
        madvise(arrays[array], n * sizeof(float), MADV_HUGEPAGE);
        for (long i = 0; i < n; i++) arrays[array][i] = 0.5 + drand48();
    }
    measure(price);
    float parity = arrays[0][0] - arrays[1][0] * expf(-0.02f * arrays[2][0]);
    require(fabsf(arrays[3][0] - arrays[4][0] - parity) < 1e-4f, "the prices are wrong");
}
