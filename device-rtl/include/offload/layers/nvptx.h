/* The layer for NVIDIA GPUs. */
#ifndef OFFLOAD_LAYERS_NVPTX_H
#define OFFLOAD_LAYERS_NVPTX_H

#include "gpu.h"

#define OFFLOAD__CONVENTION __attribute__((nvptx_kernel))

/* Clang 22 drops the order of read-modify-write atomics here. */
#define OFFLOAD__KEEP_ORDER() offload_fence()

OFFLOAD__INLINE long offload_thread_id(int dimension) { return OFFLOAD__PICK(dimension, __nvvm_read_ptx_sreg_tid_); }
OFFLOAD__INLINE long offload_block_id(int dimension) { return OFFLOAD__PICK(dimension, __nvvm_read_ptx_sreg_ctaid_); }
OFFLOAD__INLINE long offload_block_size(int dimension) { return OFFLOAD__PICK(dimension, __nvvm_read_ptx_sreg_ntid_); }
OFFLOAD__INLINE long offload_grid_size(int dimension) {
    return OFFLOAD__PICK(dimension, __nvvm_read_ptx_sreg_nctaid_) * offload_block_size(dimension);
}

OFFLOAD__INLINE void offload_barrier(void) { __syncthreads(); }

/* Not a trap, which would ruin the context until the process ends. */
OFFLOAD__INLINE __attribute__((noreturn)) void offload__stop(void) {
    __asm__ volatile("exit;" ::: "memory");
    __builtin_unreachable();
}

int vprintf(const char *format, __builtin_va_list arguments);

static inline __attribute__((unused, format(printf, 1, 2))) int offload__printf(const char *format, ...) {
    __builtin_va_list arguments;
    __builtin_va_start(arguments, format);
    int result = vprintf(format, arguments);
    __builtin_va_end(arguments);
    return result;
}

#define printf(...) offload__printf(__VA_ARGS__)

#endif
