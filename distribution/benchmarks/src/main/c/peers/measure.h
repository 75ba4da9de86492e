/* Times an operation as the JMH side does: a warm-up, then the median of several iterations' mean times. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ITERATIONS = 5 };

/* For work so short that a call would show: how many times one operation does it. */
static long batch = 1;

static double now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

static double mean_ns(void (*operation)(void), long count) {
    double start = now_ns();
    for (long i = 0; i < count; i++) operation();
    return (now_ns() - start) / count;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Prints the nanoseconds that one operation takes. */
static void measure(void (*operation)(void)) {
    operation();
    long count = 1;
    while (mean_ns(operation, count) * count < 2e8) count *= 2;
    double means[ITERATIONS];
    for (int i = 0; i < ITERATIONS; i++) means[i] = mean_ns(operation, count);
    qsort(means, ITERATIONS, sizeof *means, ascending);
    printf("%.3f\n", means[ITERATIONS / 2] / batch);
}

static void require(int condition, const char *problem) {
    if (condition) return;
    fprintf(stderr, "%s\n", problem);
    exit(1);
}
