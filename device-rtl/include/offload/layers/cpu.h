/*
 * What the layers for the host and the Vector Engine share.
 *
 * A launch is cut into parts, and several threads each run a range of them. A range is a contiguous slice of every
 * OFFLOAD_FOR loop, which vectorises as a plain loop does, or of the blocks. A block never leaves its thread.
 */
#ifndef OFFLOAD_LAYERS_CPU_H
#define OFFLOAD_LAYERS_CPU_H

#if __STDC_HOSTED__
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
/* The JVM does not flush the C library's buffer. */
#undef printf
#define printf(...)                                          \
    ({                                                       \
        int offload__printed = fprintf(stdout, __VA_ARGS__); \
        fflush(stdout);                                      \
        offload__printed;                                    \
    })
#else
/* Clang has no C library headers for the Vector Engine. These are the GNU C library's, with room to spare. */
typedef long jmp_buf[128];
__attribute__((returns_twice)) int _setjmp(jmp_buf place);
__attribute__((noreturn)) void longjmp(jmp_buf place, int value);
#define setjmp(place) _setjmp(place)
int printf(const char *format, ...);
#endif

#include "c.h"

#define __local
#define OFFLOAD_SHARED static __thread
#define OFFLOAD__OWN_LOOPS

struct offload__launch {
    long grid[3];
    long block[3];
    long shared_bytes;
    long parts;
};

/* A work-item. Its share of a loop starts at this part. */
struct offload__item {
    long part;
    int id[3];
};

/* What this thread is running. */
static __thread struct offload__thread {
    struct offload__item item;
    long span, parts;
    long grid[3], block[3], block_id[3];
    struct offload__context context;
    void *shared;
    jmp_buf *stop;
    /* For barriers: the running fiber, or null, and what it takes to start others. */
    struct offload__fiber *fiber;
    struct offload__stacks *stacks;
    void (*run_item)(const uint64_t *);
    const uint64_t *arguments;
} offload__self __attribute__((unused));

/*
 * Finding a thread's variable costs a call, which the compiler repeats in a loop unless it is of a const function. Only
 * the heap and barriers use this: once the address is known, other code has to reload ids after every store.
 */
static __attribute__((const, noinline, unused)) struct offload__thread *offload__find_self(void) {
    return &offload__self;
}

#define offload__current offload__self.context
#define offload__current_heap (offload__find_self()->context.heap)
#define offload_dynamic_shared() (offload__self.shared)

OFFLOAD__INLINE long offload_thread_id(int dimension) { return offload__self.item.id[dimension]; }
OFFLOAD__INLINE long offload_block_id(int dimension) { return offload__self.block_id[dimension]; }
OFFLOAD__INLINE long offload_block_size(int dimension) { return offload__self.block[dimension]; }
OFFLOAD__INLINE long offload_grid_size(int dimension) { return offload__self.grid[dimension]; }
OFFLOAD__INLINE long offload_block_count(int dimension) {
    return offload_grid_size(dimension) / offload_block_size(dimension);
}

OFFLOAD__INLINE long offload__for_begin(long n) {
    return offload__cut(n, offload__self.item.part, offload__self.parts);
}
OFFLOAD__INLINE long offload__for_end(long n) {
    return offload__cut(n, offload__self.item.part + offload__self.span, offload__self.parts);
}
OFFLOAD__INLINE long offload__for_step(void) { return 1; }

/* The runtime's class SimdLoops writes this for an OFFLOAD_FOR after #pragma omp simd. The outer loop runs once. */
#define OFFLOAD__SIMD_FOR(pragma, i, n)                                                                   \
    for (long offload__count = OFFLOAD__UNNESTED(n), offload__first = offload__for_begin(offload__count), \
              offload__in_loop = offload__for_end(offload__count);                                        \
         offload__first < offload__in_loop; offload__first = offload__in_loop)                            \
    _Pragma(pragma) for (long i = offload__first; i < offload__in_loop; i++)

OFFLOAD__INLINE
__attribute__((noreturn)) void offload__fail(int kind, uint64_t number, const char *file, const char *text);

OFFLOAD__RARE __attribute__((noreturn)) void offload__unwind(void) { longjmp(*offload__self.stop, 1); }

#ifdef OFFLOAD__FIBERS
#include "fibers.h"
#else
OFFLOAD__INLINE void offload_barrier(void) {
    if (offload__self.block[0] * offload__self.block[1] * offload__self.block[2] == 1) return;
    OFFLOAD__MARK(offload__may_fault);
    offload__fail(OFFLOAD__NO_FIBERS, 0, "", "this processor has no barriers");
}
OFFLOAD__INLINE void offload__finish_fibers(void) {}
OFFLOAD__INLINE void offload__give_stacks(void) {}
OFFLOAD__INLINE __attribute__((noreturn)) void offload__stop(void) { offload__unwind(); }
#endif

/* Runs a block's work-items one after another, until one of them meets a barrier and so starts the rest as fibers. */
OFFLOAD__INLINE void offload__run_block(long width, long height, long depth, long first_part,
                                        void (*item)(const uint64_t *), const uint64_t *arguments) {
    for (int z = 0; z < depth; z++) {
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                offload__self.item.part = first_part + (z * height + y) * width + x;
                offload__self.item.id[0] = x;
                offload__self.item.id[1] = y;
                offload__self.item.id[2] = z;
                offload__self.fiber = NULL;
                item(arguments);
                if (offload__self.fiber) {
                    offload__finish_fibers();
                    return;
                }
            }
        }
    }
}

/* These two are inlined, so that the kernel's body lands in the innermost loop. */
OFFLOAD__INLINE void offload__run_GRID(const struct offload__launch *launch, long first, long last,
                                       void (*item)(const uint64_t *), const uint64_t *arguments) {
    const long width = launch->block[0], height = launch->block[1], depth = launch->block[2];
    const long across = launch->grid[0] / width, down = launch->grid[1] / height;
    const long items = launch->grid[0] * launch->grid[1] * launch->grid[2], size = width * height * depth;
    offload__self.parts = items;
    offload__self.span = 1;
    offload__self.run_item = item;
    const long end = offload__cut(items / size, last, launch->parts);
    for (long block = offload__cut(items / size, first, launch->parts); block < end; block++) {
        offload__self.block_id[0] = block % across;
        offload__self.block_id[1] = block / across % down;
        offload__self.block_id[2] = block / across / down;
        offload__run_block(width, height, depth, block * size, item, arguments);
    }
}

OFFLOAD__INLINE void offload__run_LOOP(const struct offload__launch *launch, long first, long last,
                                       void (*item)(const uint64_t *), const uint64_t *arguments) {
    offload__self.parts = launch->parts;
    offload__self.span = last - first;
    offload__self.item.part = first;
    offload__self.run_item = NULL;
    item(arguments);
}

typedef void offload__runner(const struct offload__launch *launch, long first, long last, const uint64_t *arguments);

/* Runs a range of parts, unless the launch has faulted. The context is the three arguments after the kernel's count. */
static __attribute__((unused)) void offload__enter(offload__runner *run, const struct offload__launch *launch,
                                                   long first, long last, const uint64_t *arguments, int count) {
    struct offload__context context = {arguments[count], arguments[count + 1], arguments[count + 2]};
    struct offload__fault *fault = (struct offload__fault *)context.fault;
    if (offload__is_skipped(fault, context.launch)) return;
    if (fault && __atomic_load_n(&fault->launch, __ATOMIC_RELAXED) == context.launch) return;
    _Alignas(64) char shared[launch->shared_bytes + 1];
    jmp_buf stop;
    for (int dimension = 0; dimension < 3; dimension++) {
        offload__self.grid[dimension] = launch->grid[dimension];
        offload__self.block[dimension] = launch->block[dimension];
    }
    offload__self.context = context;
    offload__self.arguments = arguments;
    offload__self.shared = shared;
    offload__self.stop = &stop;
    if (!setjmp(stop)) run(launch, first, last, arguments);
    offload__self.fiber = NULL;
    offload__self.shared = NULL;
    offload__self.stop = NULL;
    offload__give_stacks();
}

// clang-format off
/* An argument travels in the low bytes of 64 bits. */
#define OFFLOAD__SLOT(declaration) union { uint64_t raw; OFFLOAD__TYPE_OF(declaration) value; }
#define OFFLOAD__ARGUMENT(index, alias, declaration) ((OFFLOAD__SLOT(declaration)){offload__arguments[index]}).value,

/* The local copy of the arguments tells the compiler that the kernel's stores cannot change them. */
#define OFFLOAD__RUNNER(kind, name, ...)                                                                \
    OFFLOAD__INLINE void offload__item_##name(const uint64_t *offload__arguments) {                     \
        (void)offload__arguments;                                                                       \
        offload__body_##name(OFFLOAD__EACH(OFFLOAD__ARGUMENT, OFFLOAD__NOTHING, __VA_ARGS__) 0);            \
    }                                                                                                   \
    static __attribute__((noinline)) void offload__runner_##name(                                       \
            const struct offload__launch *launch, long first, long last, const uint64_t *given) {       \
        uint64_t arguments[OFFLOAD__COUNT(__VA_ARGS__) + 1];                                            \
        __builtin_memcpy(arguments, given, sizeof arguments);                                           \
        offload__run_##kind(launch, first, last, offload__item_##name, arguments);                      \
    }
// clang-format on

#endif
