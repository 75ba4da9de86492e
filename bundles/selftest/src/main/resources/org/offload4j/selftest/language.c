/* Valid C that OpenCL C or C++ would refuse, or take to mean something else. */
#include <offload.h>

/* An OpenCL compiler that is run by hand gets no translation. */
#if !defined(__OPENCL_C_VERSION__) || defined(OFFLOAD__PREPARED)

#define KERNEL(name, ...) OFFLOAD_GRID_KERNEL(name, __VA_ARGS__, __global long long *out)
#define PUT(...) (*out++ = (__VA_ARGS__))

typedef bool flag;

KERNEL(types, unsigned long long key, flag twice) {
    PUT(sizeof(long long) + sizeof 1LL);
    PUT((key * 0x9E3779B97F4A7C15ULL) >> 32);
    PUT(__builtin_clzll(key));
    twice += 2;
    PUT(twice);
    register float real = key;
    PUT(real ? INT64_MAX : 0);
}

static const int primes[] = {2, 3, 5, 7};

typedef struct {
    int local, global;
} uint2;

static int mix(uint2 half) { return 10 * half.local + half.global; }

KERNEL(dot, int step, int kernel) {
    static const int squares[] = {0, 1, 4, 9};
    uint2 constant = {primes[step], squares[kernel]};
    PUT(mix(constant));
}

#endif
