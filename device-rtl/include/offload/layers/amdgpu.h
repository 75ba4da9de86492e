/* The layer for AMD GPUs. */
#ifndef OFFLOAD_LAYERS_AMDGPU_H
#define OFFLOAD_LAYERS_AMDGPU_H

#include "gpu.h"

#if !__has_attribute(amdgpu_kernel)
#error "this clang is too old for AMD GPUs: version 15 is the first that can"
#endif
#define OFFLOAD__CONVENTION OFFLOAD__EXPORT __attribute__((amdgpu_kernel))

#include "amdgpu_printf.h"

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
OFFLOAD__INLINE long offload_block_count(int dimension) {
    return (unsigned)offload_grid_size(dimension) / (unsigned)offload_block_size(dimension);
}

typedef long offload__rows;

OFFLOAD__INLINE unsigned offload__lane(void) { return __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0)); }

/* Both stay within 32 lanes, whatever the wavefront's size. The item is the number of a work-item among those. */
OFFLOAD__INLINE unsigned offload__read_lane(unsigned bits, unsigned item) {
    return __builtin_amdgcn_ds_bpermute(((offload__lane() & 32) | (item & 31)) * 4, bits);
}

OFFLOAD__INLINE unsigned offload__read_above(unsigned bits, unsigned by) {
    return offload__read_lane(bits, offload__lane() + by);
}

#define offload_fence() __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent")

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

#endif
