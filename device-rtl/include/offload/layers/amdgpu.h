/* The layer for AMD GPUs. */
#ifndef OFFLOAD_LAYERS_AMDGPU_H
#define OFFLOAD_LAYERS_AMDGPU_H

#include "gpu.h"

#define OFFLOAD__CONVENTION __attribute__((amdgpu_kernel))

OFFLOAD__INLINE long offload_thread_id(int dimension) {
    return OFFLOAD__PICK(dimension, __builtin_amdgcn_workitem_id_);
}
OFFLOAD__INLINE long offload_block_id(int dimension) {
    return OFFLOAD__PICK(dimension, __builtin_amdgcn_workgroup_id_);
}
OFFLOAD__INLINE long offload_block_size(int dimension) {
    return OFFLOAD__PICK(dimension, __builtin_amdgcn_workgroup_size_);
}
OFFLOAD__INLINE long offload_grid_size(int dimension) { return OFFLOAD__PICK(dimension, __builtin_amdgcn_grid_size_); }

OFFLOAD__INLINE void offload_barrier(void) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

/* This ends the whole wavefront, so its lanes first meet: one of them may be writing the fault down. */
OFFLOAD__INLINE __attribute__((noreturn)) void offload__stop(void) {
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_endpgm();
}

/* HSA has no way to print. */
static inline __attribute__((unused, format(printf, 1, 2))) int offload__printf(const char *format, ...) {
    (void)format;
    return -1;
}

#define printf(...) offload__printf(__VA_ARGS__)

#endif
