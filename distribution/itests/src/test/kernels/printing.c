/* What AmdgpuPrintfIT prints, on the host and on an AMD GPU. */
#include <offload.h>

/* The compiler cannot read some of these formats, and objects to others. */
#pragma GCC diagnostic ignored "-Wformat"
#pragma GCC diagnostic ignored "-Wformat-extra-args"

#define FORMAT_AND_VALUE "and %s\n", "continued"

enum colour { RED, GREEN };

static __attribute__((noinline)) void from_a_function(const char *name) { printf("in %s\n", name); }

OFFLOAD_GRID_KERNEL(conversions, int n) {
    OFFLOAD_SHARED char shared[4];
    struct {
        int low : 3;
    } bits = {-n};
    char unterminated[] = {'a', 'b', 'c' + n}, *volatile nothing = 0;
    int once = 0;
    shared[0] = 's', shared[1] = 0;
    printf("plain, 100%%\n");
    printf("%s", "");
    printf("%d %i %u %5d|%-5d|%05d %+d % d\n", -n, n, -n, n, n, n, n, n);
    printf("%hhd %hhu %hd %hu %c%3c\n", 200 + n, -n, 40000 + n, -n, 'x', 'y');
    printf("%ld %lu %lld %llx %zu %#o %#X\n", -(1L << 40), -1UL, 1LL << 62, -1ULL, sizeof n, 8, 255u);
    printf("%d %d %d %d %d\n", (bool)n, (signed char)-n, (unsigned short)-n, (enum colour)n, bits.low);
    printf("%f %.10f %10.2e %g %G %a %Lf\n", 1.5f, 0.1f, 12345.678, 1e-300, 1e100, 0.75, 2.5L);
    printf("%f %F %f %.0f\n", INFINITY, -INFINITY, -0.0, 1e40);
    printf("%*d|%-*d|%*d|%.*f|%*.*f|%.*f\n", 4, n, 4, n, -4, n, 2, 1.0, 8, 1, 2.0, -1, 3.0);
    printf("%s|%8s|%-8s|%.2s|%.*s|%.s|%.*s|%s\n", "größe", "right", "left", unterminated, 3, unterminated, "none", -1,
           "all", nothing);
    printf("%p %p %s %s\n", (char *)0x1234, (void *)0, "after a pointer", shared);
    printf(n ? "chosen %d\n" : "other %d\n", once++);
    printf("evaluated %d time, ", once);
    printf(FORMAT_AND_VALUE);
    from_a_function(__func__ + sizeof "offload__body");
}

OFFLOAD_KERNEL(count, long from, long n) {
    OFFLOAD_FOR(i, n) printf("line %ld of %s\n", from + i, "many");
}

/* The text makes each line long. */
OFFLOAD_KERNEL(flood, long from, long n, const char *padding) {
    OFFLOAD_FOR(i, n) printf("%ld%s\n", from + i, padding);
}

OFFLOAD_KERNEL(fail, int n) {
    printf("before the fault\n");
    assert(n < 0);
}

OFFLOAD_KERNEL(unknown, int n) { printf("%d %n %s %y\n", n, &n, (char *)8); }
