/*
 * Barriers on a CPU.
 *
 * A block starts as a plain loop. The first work-item to meet a barrier makes a fiber of each later one, in a ring with
 * itself, and from then on a barrier is a jump to the next in the ring. So a kernel with no barrier has no fibers.
 */
#ifndef OFFLOAD_LAYERS_FIBERS_H
#define OFFLOAD_LAYERS_FIBERS_H

#include <sys/mman.h>

enum {
    OFFLOAD__LARGEST_BLOCK = 1024,
    /* The odd bytes spread the stacks' tops over the sets of the cache and the TLB. */
    OFFLOAD__STACK_BYTES = (256 << 10) + 4096 + 320,
    /* The other half of a stack is for the functions that the kernel calls. */
    OFFLOAD__LARGEST_FRAME = 128 << 10,
    OFFLOAD__KEPT_STACKS = 256,
    /* A barrier fetches the stack of the fiber that is this many turns away. */
    OFFLOAD__LOOK_AHEAD = 3,
};

struct offload__fiber {
    void *stack, *frame, *code;
    struct offload__fiber *next, *previous;
    struct offload__item item;
};

/* The first fiber stays on the thread's own stack. */
struct offload__stacks {
    struct offload__fiber fibers[OFFLOAD__LARGEST_BLOCK + 2 * OFFLOAD__LOOK_AHEAD];
    _Alignas(64) char memory[OFFLOAD__LARGEST_BLOCK][OFFLOAD__STACK_BYTES];
};

// clang-format off
/* Saves three registers and declares all others lost, so the compiler keeps only what is live. */
#ifdef __x86_64__
#ifdef __AVX512F__
#define OFFLOAD__MORE_REGISTERS                                                                              \
    "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25", "xmm26", "xmm27", \
    "xmm28", "xmm29", "xmm30", "xmm31", "k0", "k1", "k2", "k3", "k4", "k5", "k6", "k7",
#else
#define OFFLOAD__MORE_REGISTERS
#endif
#ifdef __APX_F__
#define OFFLOAD__APX_REGISTERS \
    "r16", "r17", "r18", "r19", "r20", "r21", "r22", "r23", "r24", "r25", "r26", "r27", "r28", "r29", "r30", "r31",
#else
#define OFFLOAD__APX_REGISTERS
#endif
/* A function expects a return address on its stack. */
enum { OFFLOAD__ENTRY_OFFSET = 8 };

OFFLOAD__INLINE void offload__switch(struct offload__fiber *from, struct offload__fiber *to) {
    __asm__ volatile("lea 1f(%%rip), %%rax\n"
                     "mov %%rsp, (%0)\n mov %%rbp, 8(%0)\n mov %%rax, 16(%0)\n"
                     "mov (%1), %%rsp\n mov 8(%1), %%rbp\n jmp *16(%1)\n"
                     "1:"
                     : "+D"(from), "+S"(to) :
                     : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
                       "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",
                       "xmm12", "xmm13", "xmm14", "xmm15", OFFLOAD__MORE_REGISTERS OFFLOAD__APX_REGISTERS
                       "st", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)", "cc", "memory");
}
#else
#ifdef __ARM_FEATURE_SVE
#define OFFLOAD__MORE_REGISTERS \
    "p0", "p1", "p2", "p3", "p4", "p5", "p6", "p7", "p8", "p9", "p10", "p11", "p12", "p13", "p14", "p15",
#else
#define OFFLOAD__MORE_REGISTERS
#endif
enum { OFFLOAD__ENTRY_OFFSET = 0 };

OFFLOAD__INLINE void offload__switch(struct offload__fiber *from, struct offload__fiber *to) {
    register struct offload__fiber *x0 __asm__("x0") = from, *x1 __asm__("x1") = to;
    __asm__ volatile("adr x16, 1f\n mov x17, sp\n"
                     "stp x17, x29, [%0]\n str x16, [%0, 16]\n"
                     "ldp x17, x29, [%1]\n ldr x16, [%1, 16]\n mov sp, x17\n br x16\n"
                     "1: hint 36" /* a landing place, where branch targets are checked */
                     : "+r"(x0), "+r"(x1) :
                     : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16",
                       "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x30",
                       "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14",
                       "v15", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28",
                       "v29", "v30", "v31", OFFLOAD__MORE_REGISTERS "cc", "memory");
}
#endif
// clang-format on

/* Stacks that no thread is using. They go when the image is unloaded. */
static struct offload__stacks *offload__idle_stacks[OFFLOAD__KEPT_STACKS];

static __attribute__((destructor)) void offload__free_stacks(void) {
    for (int i = 0; i < OFFLOAD__KEPT_STACKS; i++) {
        struct offload__stacks *stacks = __atomic_exchange_n(&offload__idle_stacks[i], NULL, __ATOMIC_ACQUIRE);
        if (stacks) munmap(stacks, sizeof *stacks);
    }
}

OFFLOAD__INLINE struct offload__stacks *offload__take_stacks(void) {
    for (int i = 0; i < OFFLOAD__KEPT_STACKS; i++) {
        if (!__atomic_load_n(&offload__idle_stacks[i], __ATOMIC_RELAXED)) continue;
        struct offload__stacks *idle = __atomic_exchange_n(&offload__idle_stacks[i], NULL, __ATOMIC_ACQUIRE);
        if (idle) return idle;
    }
    /* Only the pages that are touched cost memory, as long as they are not huge ones. */
    void *mapped = mmap(NULL, sizeof(struct offload__stacks), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED)
        offload__fail(OFFLOAD__NO_FIBERS, 0, "", "the host has no room for the work-items' stacks");
    madvise(mapped, sizeof(struct offload__stacks), MADV_NOHUGEPAGE);
    return mapped;
}

OFFLOAD__INLINE void offload__give_stacks(void) {
    struct offload__stacks *stacks = offload__self.stacks;
    if (!stacks) return;
    offload__self.stacks = NULL;
    for (int i = 0; i < OFFLOAD__KEPT_STACKS; i++) {
        struct offload__stacks *none = NULL;
        if (__atomic_compare_exchange_n(&offload__idle_stacks[i], &none, stacks, 0, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
            return;
    }
    munmap(stacks, sizeof *stacks);
}

/* Makes a fiber call a function, which must not return, when it is next switched to. */
OFFLOAD__INLINE void offload__aim(struct offload__fiber *fiber, char *stack_top, void (*function)(void)) {
    fiber->stack = (char *)((uintptr_t)stack_top & -16ul) - OFFLOAD__ENTRY_OFFSET;
    fiber->frame = NULL;
    fiber->code = (void *)function;
}

/* Takes the running fiber out of the ring. The last one to leave resumes the first, which ends the block. */
static __attribute__((noinline, unused)) void offload__finish_fibers(void) {
    struct offload__fiber *fiber = offload__self.fiber;
    fiber->previous->next = fiber->next;
    fiber->next->previous = fiber->previous;
    offload__self.fiber = fiber->next == fiber ? offload__self.stacks->fibers : fiber->next;
    offload__self.item = offload__self.fiber->item;
    offload__switch(fiber, offload__self.fiber);
}

static __attribute__((unused)) void offload__fiber_main(void) {
    offload__self.run_item(offload__self.arguments);
    offload__finish_fibers();
    __builtin_trap();
}

static __attribute__((noinline, unused)) void offload__start_fibers(void) {
    OFFLOAD__MARK(offload__may_fault);
    if (!offload__self.run_item)
        offload__fail(OFFLOAD__NO_FIBERS, 0, "", "only an OFFLOAD_GRID_KERNEL can have a barrier");
    uint64_t frame = (char *)offload__self.shared - (char *)__builtin_frame_address(0);
    if (frame > OFFLOAD__LARGEST_FRAME) offload__fail(OFFLOAD__FRAME_TOO_LARGE, OFFLOAD__LARGEST_FRAME, "", "");
    if (!offload__self.stacks) offload__self.stacks = offload__take_stacks();

    struct offload__fiber *first = offload__self.stacks->fibers, *last = first;
    for (struct offload__item item = offload__self.item;;) {
        item.part++;
        if (++item.id[0] == offload__self.block[0]) item.id[0] = 0, item.id[1]++;
        if (item.id[1] == offload__self.block[1]) item.id[1] = 0, item.id[2]++;
        if (item.id[2] == offload__self.block[2]) break;
        struct offload__fiber *fiber = last + 1;
        offload__aim(fiber, offload__self.stacks->memory[fiber - first] + OFFLOAD__STACK_BYTES - 64,
                     offload__fiber_main);
        fiber->item = item;
        fiber->previous = last;
        last = last->next = fiber;
    }
    first->item = offload__self.item;
    last->next = first;
    first->previous = last;
    offload__self.fiber = first;
}

OFFLOAD__INLINE void offload_barrier(void) {
    struct offload__thread *self = offload__find_self();
    if (OFFLOAD__UNLIKELY(!self->fiber)) offload__start_fibers();
    struct offload__fiber *fiber = self->fiber, *next = fiber->next;
    self->fiber = next;
    self->item = next->item;
    /* A block's stacks overflow the nearest cache and the TLB. Beyond the block's end these fetch nothing of use. */
    uintptr_t soon = (uintptr_t)fiber[OFFLOAD__LOOK_AHEAD].stack;
    for (int line = 0; line < 3; line++) __builtin_prefetch((void *)(soon + 64 * line), 1);
    __builtin_prefetch(fiber + 2 * OFFLOAD__LOOK_AHEAD, 1);
    offload__switch(fiber, next);
}

/* A checking longjmp refuses to leave another stack, so the first fiber does it, below its red zone. */
OFFLOAD__RARE __attribute__((noreturn)) void offload__stop(void) {
    struct offload__fiber *fiber = offload__self.fiber;
    if (fiber && fiber != offload__self.stacks->fibers) {
        struct offload__fiber *first = offload__self.stacks->fibers;
        offload__aim(first, (char *)first->stack - 256, offload__unwind);
        offload__switch(fiber, first);
    }
    offload__unwind();
}

#endif
