/* The layer of the toy backend. An entry takes two arrays, and runs the whole grid, one work-item after another. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include "offload/layers/c.h"

#define TOY 1

#define __local
#define OFFLOAD_SHARED static __thread
typedef long offload__rows;

struct toy_shape {
    long grid[3], block[3];
};

static __thread struct {
    struct toy_shape shape;
    long position[3];
    struct offload__context context;
    jmp_buf stop;
} toy;

#define offload__current toy.context
#define offload__current_heap toy.context.heap
#define offload_dynamic_shared() NULL

OFFLOAD__INLINE long offload_grid_size(int axis) { return toy.shape.grid[axis]; }
OFFLOAD__INLINE long offload_block_size(int axis) { return toy.shape.block[axis]; }
OFFLOAD__INLINE long offload_block_count(int axis) { return toy.shape.grid[axis] / toy.shape.block[axis]; }
OFFLOAD__INLINE long offload_block_id(int axis) { return toy.position[axis] / toy.shape.block[axis]; }
OFFLOAD__INLINE long offload_thread_id(int axis) { return toy.position[axis] % toy.shape.block[axis]; }

/* The device's blocks have one work-item. */
OFFLOAD__INLINE void offload_barrier(void) {}

OFFLOAD__RARE __attribute__((noreturn)) void offload__stop(void) { longjmp(toy.stop, 1); }

static void toy_run(void (*item)(const uint64_t *), const struct toy_shape *shape, const uint64_t *words, int count) {
    toy.shape = *shape;
    toy.context = (struct offload__context){words[count], words[count + 1], words[count + 2]};
    if (offload__is_skipped((struct offload__fault *)toy.context.fault, toy.context.launch)) return;
    if (setjmp(toy.stop)) return;
    for (toy.position[2] = 0; toy.position[2] < shape->grid[2]; toy.position[2]++)
        for (toy.position[1] = 0; toy.position[1] < shape->grid[1]; toy.position[1]++)
            for (toy.position[0] = 0; toy.position[0] < shape->grid[0]; toy.position[0]++) item(words);
}

// clang-format off
#define TOY_ARGUMENT(index, alias, declaration) \
    ((union { uint64_t bits; OFFLOAD__TYPE_OF(declaration) value; }){toy_words[index]}).value,

#define OFFLOAD__ENTRY(kind, name, ...)                                                                         \
    static void toy_item_##name(const uint64_t *toy_words) {                                                    \
        offload__body_##name(OFFLOAD__EACH(TOY_ARGUMENT, OFFLOAD__NOTHING, __VA_ARGS__) 0);                     \
    }                                                                                                           \
    OFFLOAD__EXPORT void offload__kernel_##name(const struct toy_shape *toy_shape, const uint64_t *toy_words) { \
        toy_run(toy_item_##name, toy_shape, toy_words, OFFLOAD__COUNT(__VA_ARGS__));                            \
    }
// clang-format on
