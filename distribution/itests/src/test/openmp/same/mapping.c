/* The data environment, where LLVM and the specification agree. */
#include "../check.h"
#include <stdint.h>

static void directions(void) {
    int to = 1, from = 2, both = 3, neither = 4, on_host = 1;
#pragma omp target map(to : to) map(from : from, on_host) map(both) map(alloc : neither)
    {
        from = to + 10;
        both += 10;
        to = neither = 99;
        on_host = omp_is_initial_device();
    }
    EXPECT(on_host, 0);
    EXPECT(to, 1);
    EXPECT(from, 11);
    EXPECT(both, 13);
    EXPECT(neither, 4);
    EXPECT(PRESENT(&both), 0);
}

static void counts(void) {
    int x = 1;
#pragma omp target enter data map(to : x)
    x = 2;
#pragma omp target enter data map(to : x)
    EXPECT(on_device(&x), 1);
#pragma omp target map(x)
    x += 10;
    EXPECT(x, 2);
#pragma omp target exit data map(from : x)
    EXPECT(x, 2);
#pragma omp target exit data map(from : x)
    EXPECT(x, 11);
    EXPECT(PRESENT(&x), 0);

    for (int i = 0; i < 3; i++) {
#pragma omp target enter data map(to : x)
    }
    x = 5;
#pragma omp target map(always, tofrom : x)
    x++;
    EXPECT(x, 6);
    x = 0;
#pragma omp target exit data map(release : x)
    EXPECT(PRESENT(&x), 1);
#pragma omp target exit data map(delete : x)
    EXPECT(PRESENT(&x), 0);
#pragma omp target exit data map(from : x)
#pragma omp target update from(x)
    EXPECT(x, 0);
}

static void modifiers(void) {
    int x = 1;
#pragma omp target data map(ompx_hold, tofrom : x)
    {
#pragma omp target exit data map(delete : x)
        EXPECT(PRESENT(&x), 1);
#pragma omp target map(present, close, tofrom : x)
        x = 7;
        EXPECT(x, 1);
    }
    EXPECT(x, 7);
    EXPECT(PRESENT(&x), 0);
}

static void sections(void) {
    int a[16] = {0}, *p = a;
#pragma omp target enter data map(to : p[4 : 8])
    EXPECT(PRESENT(a + 3) + 2 * PRESENT(a + 4) + 4 * PRESENT(a + 11) + 8 * PRESENT(a + 12), 6);
#pragma omp target
    p[5] = 5;
#pragma omp target
    a[6] = 6;
    EXPECT(a[5] + a[6], 0);
#pragma omp target update from(a[5 : 1])
    EXPECT(a[5] + a[6], 5);
    a[7] = a[8] = 7;
#pragma omp target update to(present : p[7 : 1])
    EXPECT(on_device(a + 7) + on_device(a + 8), 7);
    int *inside = a + 4;
#pragma omp target exit data map(delete : inside[0 : 0])
    EXPECT(PRESENT(a + 4), 0);

    int *nothing = NULL, is_null = 0;
#pragma omp target map(nothing[0 : 0]) map(from : is_null)
    is_null = !nothing;
    EXPECT(is_null, 1);
}

struct parts {
    char before;
    int first;
    double aligned;
    int *data;
    int after;
};

static void members(void) {
    int data[4] = {1, 2, 3, 4}, misaligned = 1;
    struct parts s = {'a', 1, 2, data, 3};
#pragma omp target map(to : s.first) map(s.aligned, s.data[1 : 2]) map(from : misaligned)
    {
        s.aligned += s.first + s.data[1];
        s.first = 99;
        s.data[2] = 30;
        misaligned = (uintptr_t)&s.aligned % sizeof(double);
    }
    EXPECT(misaligned, 0);
    EXPECT(s.first, 1);
    EXPECT(s.aligned, 5);
    EXPECT(data[2], 30);
    EXPECT(s.data == data, 1);
}

static void attachment(void) {
    int data[2] = {1, 2}, seen = 0;
    struct parts s = {.data = data};
#pragma omp target enter data map(to : s)
#pragma omp target enter data map(to : s.data[0 : 2])
    data[0] = 50;
    s.after = 8;
#pragma omp target update to(s)
#pragma omp target map(from : seen)
    {
        seen = s.data[0] + s.after;
        s.data[1] = 20;
        s.first = 6;
    }
    EXPECT(seen, 9);
#pragma omp target update from(s)
    EXPECT(s.data == data, 1);
    EXPECT(s.first, 6);
    EXPECT(data[1], 2);
#pragma omp target exit data map(from : s.data[0 : 2])
#pragma omp target exit data map(from : s)
    EXPECT(s.data == data, 1);
    EXPECT(data[0] + data[1], 21);
    EXPECT(PRESENT(&s) + PRESENT(data), 0);
}

static void device_pointers(void) {
    int a[4] = {1, 2, 3, 4}, *p = a, *host = a, unmapped = 0, *q = &unmapped;
#pragma omp target data map(a)
    {
#pragma omp target data use_device_ptr(p)
        {
            EXPECT(p == omp_get_mapped_ptr(host, omp_get_default_device()) && p != host, 1);
#pragma omp target is_device_ptr(p)
            p[0] = 10;
        }
#pragma omp target data use_device_addr(a)
        {
            int *address = a;
            EXPECT(address != host, 1);
#pragma omp target has_device_addr(a)
            a[1] = 20;
        }
        EXPECT(a[0] + a[1], 3);
    }
    EXPECT(a[0] + a[1], 30);
#pragma omp target map(q[0 : 1])
    *q = 1;
    EXPECT(unmapped, 1);
}

static void private_arguments(void) {
    int array[3] = {1, 2, 3}, scratch[3] = {7};
    char c = -2;
    float f = 1.5f;
    double d = 2.25, sum = 0;
    long double wide = 4;
#pragma omp target firstprivate(array, wide) private(scratch) map(from : sum)
    {
        scratch[0] = array[2];
        sum = scratch[0] + c + f + d + wide;
        array[2] = c = f = d = 0;
    }
    EXPECT(sum * 100, 875);
    EXPECT(array[2] + scratch[0] + c, 8);
}

#define TEN(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7) f(n##8) f(n##9)
#define FIFTY(f, n) TEN(f, n##0) TEN(f, n##1) TEN(f, n##2) TEN(f, n##3) TEN(f, n##4)
#define DECLARE(n) int v##n = n;
#define WEIGH(n) +v##n *(long)n

static void many_arguments(void) {
    FIFTY(DECLARE, 1) FIFTY(DECLARE, 2) FIFTY(DECLARE, 3) long some = 0, all = 0;
#pragma omp target map(from : some)
    some = TEN(WEIGH, 10);
#pragma omp target map(from : all)
    all = FIFTY(WEIGH, 1) FIFTY(WEIGH, 2) FIFTY(WEIGH, 3);
    EXPECT(some, TEN(WEIGH, 10));
    EXPECT(all, FIFTY(WEIGH, 1) FIFTY(WEIGH, 2) FIFTY(WEIGH, 3));
}

int global = 5, linked[2] = {1, 2}, *$global_pointer;
const int constants[2] = {3, 4};
#pragma omp declare target to(global, $global_pointer, constants) link(linked)

static int read_linked(void) { return linked[0]; }

static void globals(void) {
    int seen = 0, data[1] = {9};
    global = 6;
    EXPECT(on_device(&global), 5);
#pragma omp target map(global) map(from : seen)
    seen = global++ + constants[1];
    EXPECT(seen, 9);
    global = 0;
#pragma omp target exit data map(delete : global)
#pragma omp target update from(global)
    EXPECT(global, 6);

    EXPECT(PRESENT(linked), 0);
    linked[0] = 10;
#pragma omp target data map(linked)
    {
        linked[0] = 11;
#pragma omp target map(linked)
        linked[1] = read_linked();
        EXPECT(linked[1], 2);
    }
    EXPECT(linked[1], 10);

    $global_pointer = data;
#pragma omp target data map(to : $global_pointer[0 : 1])
    {
        data[0] = 0;
#pragma omp target map(from : seen)
        seen = *$global_pointer;
    }
    EXPECT(seen, 9);
}

static void heap(void) {
    uintptr_t kept;
    int seen = 0, copied = 0;
#pragma omp target map(from : kept)
    {
        int *block = malloc(sizeof *block);
        *block = 42;
        kept = (uintptr_t)block;
    }
    omp_target_memcpy(&copied, (void *)kept, sizeof copied, 0, 0, omp_get_initial_device(), omp_get_default_device());
#pragma omp target map(from : seen)
    {
        seen = *(int *)kept;
        free((void *)kept);
    }
    EXPECT(seen + copied, 84);
}

static void strides(void) {
    int a[12] = {0}, m[4][6] = {{0}};
#pragma omp target data map(to : a, m)
    {
#pragma omp target
        for (int i = 0; i < 24; i++) a[i / 2] = m[i / 6][i % 6] = 1;
#pragma omp target update from(a[0 : 4 : 3], m[0 : 2 : 2][0 : 3 : 2])
    }
    /* clang 19 drops the stride of a section with one dimension. */
    for (int i = 0; i < 12; i++) EXPECT(a[i], __clang_major__ == 19 ? i < 4 : i % 3 == 0);
    for (int i = 0; i < 24; i++) EXPECT(m[i / 6][i % 6], i / 6 % 2 == 0 && i % 2 == 0);
}

static void teams(void) {
    enum { N = 10000 };
    static long values[N];
    long sum = 0;
#pragma omp target teams distribute parallel for map(from : values) reduction(+ : sum)
    for (int i = 0; i < N; i++) sum += values[i] = i;
    EXPECT(sum + values[N - 1], N * (N - 1L) / 2 + N - 1);
}

int main(void) {
    directions();
    counts();
    modifiers();
    sections();
    members();
    attachment();
    device_pointers();
    private_arguments();
    many_arguments();
    globals();
    heap();
    strides();
    teams();
}
