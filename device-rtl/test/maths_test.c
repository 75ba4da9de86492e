/* Compares the GPUs' maths functions with the C library's. */
#include "check.h"
#include <offload/soft_maths.h>

static void compare(const char *name, double x, double y, double ours, double wanted, double tolerance) {
    if (isnan(wanted)    ? isnan(ours)
        : ours == wanted ? !signbit(ours) == !signbit(wanted)
                         : fabs(ours - wanted) <= tolerance * fabs(wanted) + 0x1p-1073 && isfinite(wanted))
        return;
    fprintf(stderr, "%s(%a, %a) is %a, not %a\n", name, x, y, ours, wanted);
    exit(1);
}

#define ONE(name) compare(#name, x, 0, offload__##name(x), name(x), 1e-14)

static void compare_all(double x, double y) {
    ONE(exp), ONE(exp2), ONE(log), ONE(log2), ONE(log10), ONE(tanh), ONE(atan);
    if (fabs(x) <= 1e9 || !isfinite(x)) ONE(sin), ONE(cos), ONE(tan);
    compare("pow", x, y, offload__pow(x, y), pow(x, y), 1e-13);
    compare("atan2", x, y, offload__atan2(x, y), atan2(x, y), 1e-14);
}

static double any(uint64_t *random, int twos) {
    double mantissa = (int64_t)next_random(random) * 0x1p-63;
    return ldexp(mantissa, (int)(next_random(random) % (2 * twos + 1)) - twos);
}

int main(void) {
    double special[] = {0,        0x1p-1074, 0x1p-1022, 1e-20, 0.5, 1,   2,      3,
                        10,       M_PI / 2,  M_PI,      709.5, 745, 1e9, 0x1p53, 0x1.fffffffffffffp1023,
                        INFINITY, NAN};
    int count = sizeof special / sizeof *special;
    for (int i = 0; i < 2 * count; i++) {
        for (int j = 0; j < 2 * count; j++)
            compare_all(copysign(special[i / 2], i % 2 - 0.5), copysign(special[j / 2], j % 2 - 0.5));
    }
    uint64_t random = 1;
    for (int round = 0; round < 200000; round++) {
        compare_all(any(&random, 3), any(&random, 12));
        compare_all(any(&random, 32), rint(any(&random, 5)));
        compare_all(any(&random, 1023), any(&random, 2));
    }
}
