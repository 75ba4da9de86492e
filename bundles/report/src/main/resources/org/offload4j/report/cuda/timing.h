// What the two peers share. They time their work as the class Timing does, and its constants have the same values.
#include <algorithm>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <vector>

const int PERIOD = 1021, FEWEST_SAMPLES = 3;

static double measuring_nanos;

static void require(bool holds, const char *problem, const char *detail = "") {
    if (holds) return;
    fprintf(stderr, "%s%s\n", problem, detail);
    exit(1);
}

static double now() {
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

template <class Sample> static double median(Sample sample, double nanos, size_t fewest) {
    std::vector<double> times;
    for (double end = now() + nanos; times.size() < fewest || now() < end;) {
        double start = now();
        sample();
        times.push_back(now() - start);
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

template <class Sample> static double measure(Sample sample) {
    median(sample, measuring_nanos / 2, 1);
    return median(sample, measuring_nanos, FEWEST_SAMPLES);
}
