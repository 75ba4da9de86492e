/* Plain C with OpenMP. Usage: loops saxpy|compute|sum|dot|memcpy|round-trip FLOATS */
#include "../work.h"
#include "measure.h"
#include <string.h>
#include <sys/mman.h>

static long n;
static float *x, *y;

/* With huge pages, as the host backend's memory has. */
static float *reserved(void) {
    float *floats = aligned_alloc(2 << 20, n * sizeof(float));
    require(floats != NULL, "out of memory");
    madvise(floats, n * sizeof(float), MADV_HUGEPAGE);
    return floats;
}

static float *filled(float value) {
    float *floats = reserved();
    for (long i = 0; i < n; i++) floats[i] = value;
    return floats;
}

static void saxpy(void) {
#pragma omp parallel for
    for (long i = 0; i < n; i++) y[i] += 0.5f * x[i];
}

static void compute(void) {
#pragma omp parallel for
    for (long i = 0; i < n; i++) y[i] = iterate(x[i]);
}

/* In vectors of floats, which is the quickest way and less accurate than ours. */
static void sum(void) {
    float total = 0;
#pragma omp parallel for simd reduction(+ : total)
    for (long i = 0; i < n; i++) total += x[i];
    y[n - 1] = total;
}

static void dot(void) {
    float total = 0;
#pragma omp parallel for simd reduction(+ : total)
    for (long i = 0; i < n; i++) total += x[i] * y[i];
    y[n - 1] = total;
}

static void copy(void) {
    memcpy(y, x, n * sizeof(float));
    __asm__ volatile("" ::: "memory");
}

/* What a reload cannot avoid: out to memory that is ready, and back to memory that is new. */
static void round_trip(void) {
    copy();
    free(x);
    x = reserved();
    memcpy(x, y, n * sizeof(float));
}

int main(int argc, char **argv) {
    require(argc == 3, "usage: loops saxpy|compute|sum|dot|memcpy|round-trip FLOATS");
    n = atol(argv[2]);
    x = filled(0.25f);
    y = filled(1);
    measure(!strcmp(argv[1], "saxpy")     ? saxpy
            : !strcmp(argv[1], "compute") ? compute
            : !strcmp(argv[1], "sum")     ? sum
            : !strcmp(argv[1], "dot")     ? dot
            : !strcmp(argv[1], "memcpy")  ? copy
                                          : round_trip);
    require(y[n - 1] != 1, "the loop did nothing");
}
