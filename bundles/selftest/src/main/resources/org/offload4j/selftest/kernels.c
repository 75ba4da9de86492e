/* The suite's kernels. They run on every kind of device, so none may wait for the host or for another kernel. */
#include <offload.h>

OFFLOAD_KERNEL(nothing, void) {}

/* Adds, so that a missed or repeated index shows. */
OFFLOAD_KERNEL(add, long n, __global const unsigned *x, __global unsigned *y) {
    OFFLOAD_FOR(i, n) y[i] += x[i];
}

/* The result depends on the order of the launches. */
OFFLOAD_GRID_KERNEL(append, __global unsigned *hash, unsigned value) { *hash = *hash * 31 + value; }

/* Keeps a queue busy, and stores at the very end. The state never becomes zero, but no compiler can tell. */
OFFLOAD_GRID_KERNEL(slow_store, long rounds, __global int *cell, int value) {
    unsigned long state = (unsigned long)rounds | 1;
    for (long round = 0; round < rounds; round++) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
    }
    *cell = state ? value : ~value;
}

OFFLOAD_GRID_KERNEL(address_of, __global const void *buffer, __global long *address) { *address = (long)buffer; }

/* Writes a record for each work-item: its visits, and then five numbers for each dimension. */
OFFLOAD_GRID_KERNEL(locate, __global int *records) {
    long row = offload_global_id(2) * offload_grid_size(1) + offload_global_id(1);
    __global int *record = records + 16 * (row * offload_grid_size(0) + offload_global_id(0));
    *record++ += 1;
    for (int dimension = 0; dimension < 3; dimension++) {
        *record++ = (int)offload_thread_id(dimension);
        *record++ = (int)offload_block_id(dimension);
        *record++ = (int)offload_block_size(dimension);
        *record++ = (int)offload_block_count(dimension);
        *record++ = (int)offload_grid_size(dimension);
    }
}

/* Narrow and wide parameters alternate, so that a backend which packs them has to pad. */
OFFLOAD_GRID_KERNEL(scalars, bool flag, long i64, signed char i8, double f64, unsigned char u8, short i16, float f32,
                    unsigned short u16, unsigned long u64, int i32, __global long *integers, unsigned u32,
                    __global double *reals) {
    integers[0] = flag;
    integers[1] = i8;
    integers[2] = u8;
    integers[3] = i16;
    integers[4] = u16;
    integers[5] = i32;
    integers[6] = u32;
    integers[7] = i64;
    integers[8] = (long)u64;
    reals[0] = f32;
    reals[1] = f64;
}

#define FIVE(p) signed char p##0, double p##1, int p##2, float p##3, long p##4
#define STORE(p) (*out++ = p##0, *out++ = (long)p##1, *out++ = p##2, *out++ = (long)p##3, *out++ = p##4)

/* More arguments, of both integers and reals, than any calling convention has registers for. */
OFFLOAD_GRID_KERNEL(many, FIVE(a), FIVE(b), FIVE(c), FIVE(d), FIVE(e), FIVE(f), FIVE(g), FIVE(h), __global long *out) {
    STORE(a), STORE(b), STORE(c), STORE(d), STORE(e), STORE(f), STORE(g), STORE(h);
}

/* The same partial sums in both kinds of kernel. Each work-item's sum must count once, however many there are. */
#define PARTIAL_SUMS                    \
    {                                   \
        int sum = 0;                    \
        OFFLOAD_FOR(i, n) sum += x[i];  \
        offload_atomic_add(total, sum); \
    }
OFFLOAD_KERNEL(sum_in_loop, long n, __global const int *x, __global int *total)
PARTIAL_SUMS OFFLOAD_GRID_KERNEL(sum_in_grid, long n, __global const int *x, __global int *total) PARTIAL_SUMS

    OFFLOAD_KERNEL(atomics, long n, __global int *ints, __global float *single) {
    OFFLOAD_FOR(i, n) {
        offload_atomic_add(&ints[0], 3);
        offload_atomic_min(&ints[1], (int)-i);
        offload_atomic_max(&ints[2], (int)i);
        offload_atomic_or(&ints[3], 1 << i % 20);
        offload_atomic_and(&ints[4], ~(1 << i % 20));
        offload_atomic_xor(&ints[5], (int)(i * i));
        /* Every value that is put in comes out once, but for the one that stays. */
        offload_atomic_add(&ints[6], offload_atomic_exchange(&ints[7], (int)i));
        offload_fence();
        offload_atomic_add(single, 1.0f);
    }
}

OFFLOAD_KERNEL(long_atomics, long n, __global long *longs) {
    OFFLOAD_FOR(i, n) {
        offload_atomic_add(&longs[0], 1L << 33);
        offload_atomic_max(&longs[1], i << 33);
        if (i % 64 == 0) {
            for (long old = offload_atomic_load(&longs[2]), seen;; old = seen) {
                seen = offload_atomic_cas(&longs[2], old, old + i);
                if (seen == old) break;
            }
        }
    }
}

OFFLOAD_KERNEL(double_atomics, long n, __global double *twice) {
    OFFLOAD_FOR(i, n) offload_atomic_add(twice, 0.5);
}

OFFLOAD_KERNEL(widen, long n, __global const short *halves, __global float *floats) {
    OFFLOAD_FOR(i, n) floats[i] = offload_load_half(&halves[i]);
}

OFFLOAD_KERNEL(narrow, long n, __global const float *floats, __global short *halves) {
    OFFLOAD_FOR(i, n) offload_store_half(&halves[i], floats[i]);
}
