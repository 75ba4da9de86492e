/*
 * CPU code can read the host's memory, which hides a missing mapping. So these programs make the two sides differ on
 * purpose, and print what each side sees.
 */
#pragma once
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(value, wanted) expect(#value, (long)(value), (long)(wanted), __LINE__)
#define PRESENT(pointer) omp_target_is_present(pointer, omp_get_default_device())

static inline void expect(const char *what, long value, long wanted, int line) {
    printf("%d: %s = %ld\n", line, what, value);
    if (value == wanted) return;
    fprintf(stderr, "line %d: %s is %ld, not %ld\n", line, what, value, wanted);
    exit(1);
}

/* The device's copy of a mapped int. */
static inline int on_device(const int *host) {
    int value = -1, device = omp_get_default_device();
    omp_target_memcpy(&value, omp_get_mapped_ptr(host, device), sizeof value, 0, 0, omp_get_initial_device(), device);
    return value;
}
