/*
 * The layer for the host CPU.
 *
 * The backend cuts a launch into parts, and calls the kernel's entry from several threads, each time for a range of
 * them. A range is a contiguous slice of every OFFLOAD_FOR loop, which vectorises as a plain loop does, or of the
 * blocks.
 */
#ifndef OFFLOAD_HOST_H
#define OFFLOAD_HOST_H

#define OFFLOAD__EXPORT __attribute__((visibility("default"), used))

/* What the backend passes to an entry. Its class LaunchFrame writes this layout. */
struct offload__launch {
    long grid[3];
    long block[3];
    long parts;
    uint64_t arguments[];
};

/* The work-item that this thread is running. Its share of a loop is the parts from first up to last. */
static __thread struct {
    long first, last, parts;
    long grid[3], block[3], block_id[3], thread_id[3];
} offload__self __attribute__((unused));

/* For grid kernels. A dimension is 0, 1 or 2. */
static inline long offload_thread_id(int dimension) { return offload__self.thread_id[dimension]; }
static inline long offload_block_id(int dimension) { return offload__self.block_id[dimension]; }
static inline long offload_block_size(int dimension) { return offload__self.block[dimension]; }
static inline long offload_grid_size(int dimension) { return offload__self.grid[dimension]; }
static inline long offload_block_count(int dimension) {
    return offload_grid_size(dimension) / offload_block_size(dimension);
}
static inline long offload_global_id(int dimension) {
    return offload_block_id(dimension) * offload_block_size(dimension) + offload_thread_id(dimension);
}

/* Where a part of n things starts. The first parts take the remainder, and nothing here can overflow. */
static inline long offload__cut(long n, long part, long parts) {
    if (n <= 0) return 0;
    long remainder = n % parts;
    return n / parts * part + (part < remainder ? part : remainder);
}

static inline long offload__for_begin(long n) { return offload__cut(n, offload__self.first, offload__self.parts); }
static inline long offload__for_end(long n) { return offload__cut(n, offload__self.last, offload__self.parts); }
static inline long offload__for_step(void) { return 1; }

#define OFFLOAD__INLINE static inline __attribute__((always_inline))

OFFLOAD__INLINE void offload__enter_block(const struct offload__launch *launch, long block) {
    long across = launch->grid[0] / launch->block[0], down = launch->grid[1] / launch->block[1];
    offload__self.block_id[0] = block % across;
    offload__self.block_id[1] = block / across % down;
    offload__self.block_id[2] = block / across / down;
}

/* Runs a range of the blocks. Inlined, so that the kernel's body lands in the innermost loop. */
OFFLOAD__INLINE void offload__run_blocks(const struct offload__launch *launch, long first, long last,
                                         void (*item)(const uint64_t *), const uint64_t *arguments) {
    const long width = launch->block[0], height = launch->block[1], depth = launch->block[2];
    const long items = launch->grid[0] * launch->grid[1] * launch->grid[2], size = width * height * depth;
    for (int dimension = 0; dimension < 3; dimension++) {
        offload__self.grid[dimension] = launch->grid[dimension];
        offload__self.block[dimension] = launch->block[dimension];
    }
    offload__self.parts = items;
    const long end = offload__cut(items / size, last, launch->parts);
    for (long block = offload__cut(items / size, first, launch->parts); block < end; block++) {
        offload__enter_block(launch, block);
        for (long z = 0; z < depth; z++) {
            for (long y = 0; y < height; y++) {
                for (long x = 0; x < width; x++) {
                    offload__self.thread_id[0] = x;
                    offload__self.thread_id[1] = y;
                    offload__self.thread_id[2] = z;
                    offload__self.first = block * size + (z * height + y) * width + x;
                    offload__self.last = offload__self.first + 1;
                    item(arguments);
                }
            }
        }
    }
}

// clang-format off
/* Reads an argument as its parameter's type. A type that is neither a number nor a pointer does not compile. */
#define OFFLOAD__AS(type, bits) ((union { uint64_t raw; type value; }){bits}).value
#define OFFLOAD__READ_AS(type, code, bits) void (*)(type): OFFLOAD__AS(type, bits),
#define OFFLOAD__ARGUMENT(index, declaration)                                \
    _Generic((void (*)(declaration))0,                                       \
             OFFLOAD__TYPES(OFFLOAD__READ_AS, offload__arguments[index])     \
             default: (void *)offload__arguments[index])

#define OFFLOAD__ITEM(name, ...)                                                                  \
    static inline void offload__item_##name(const uint64_t *offload__arguments) {                \
        (void)offload__arguments;                                                                 \
        offload__body_##name(OFFLOAD__EACH(OFFLOAD__ARGUMENT, OFFLOAD__COMMA, __VA_ARGS__));      \
    }

#define OFFLOAD__ENTRY_LOOP(name, ...)                                                                           \
    OFFLOAD__ITEM(name, __VA_ARGS__)                                                                             \
    OFFLOAD__EXPORT void offload__kernel_##name(const struct offload__launch *launch, long first, long last) {  \
        offload__self.first = first;                                                                             \
        offload__self.last = last;                                                                               \
        offload__self.parts = launch->parts;                                                                     \
        offload__item_##name(launch->arguments);                                                                 \
    }

/* The local copy of the arguments tells the compiler that the kernel's stores cannot change them. */
#define OFFLOAD__ENTRY_GRID(name, ...)                                                                           \
    OFFLOAD__ITEM(name, __VA_ARGS__)                                                                             \
    OFFLOAD__EXPORT void offload__kernel_##name(const struct offload__launch *launch, long first, long last) {  \
        uint64_t arguments[1 OFFLOAD__EACH(OFFLOAD__ONE, OFFLOAD__NOTHING, __VA_ARGS__)] = {0};                  \
        __builtin_memcpy(arguments, launch->arguments, sizeof arguments - sizeof *arguments);                    \
        offload__run_blocks(launch, first, last, offload__item_##name, arguments);                               \
    }
// clang-format on

#endif
