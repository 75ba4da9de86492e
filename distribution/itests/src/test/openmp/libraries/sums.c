/* A library that keeps data on the device between calls. Copies of it differ by FACTOR, and by GLOBAL's name. */
#include <omp.h>

#ifdef GLOBAL
int GLOBAL = FACTOR;
#pragma omp declare target to(GLOBAL)

int set_factor(int factor) {
    GLOBAL = factor;
#pragma omp target update to(GLOBAL)
    return factor;
}
#else
#define GLOBAL FACTOR
#endif

static int kept[4];

int device_count(void) { return omp_get_num_devices(); }

/* Returns FACTOR times its argument if it ran on a device, -1 on the host, and -2 if it did not run. */
int scale(int value) {
    int result = -2;
#pragma omp target map(result)
    result = omp_is_initial_device() ? -1 : GLOBAL * value;
    return result;
}

/* Leaves the host's copy stale. */
int keep(int value) {
    kept[0] = value;
#pragma omp target enter data map(to : kept)
    kept[0] = -3;
    return value;
}

int read_kept(void) {
    int result = -2;
#pragma omp target map(to : kept) map(result)
    result = omp_is_initial_device() ? -1 : kept[0];
    return result;
}

int release(void) {
#pragma omp target exit data map(delete : kept)
    return omp_target_is_present(kept, 0);
}

/* Enters with two arrays, and leaves with one of them or both. */
int keep_two(int released) {
    static int other[4];
#pragma omp target enter data map(to : kept, other)
#pragma omp target exit data map(release : other)
    if (released == 2) {
#pragma omp target exit data map(release : kept)
    }
    return released;
}

int fail(void) {
    int absent = 0, result = -2;
#pragma omp target data map(result)
#pragma omp target map(present, to : absent) map(result)
    result = absent;
    return result;
}

/* Sets flags[0] in a region, which then runs until flags[1] is set. */
int block(volatile int *flags) {
    int result = -2;
#pragma omp target map(result) is_device_ptr(flags)
    for (flags[0] = result = 1; !flags[1];) continue;
    return result;
}

#ifdef EARLY
static int early_result;

__attribute__((constructor)) static void run_early(void) { early_result = scale(1); }

int early(void) { return early_result; }
#endif
