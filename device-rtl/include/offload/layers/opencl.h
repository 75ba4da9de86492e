/* The layer for OpenCL C, which has no heap and no exported globals. It needs a compiler that is built on clang. */
#ifndef OFFLOAD_LAYERS_OPENCL_H
#define OFFLOAD_LAYERS_OPENCL_H

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef char int8_t;
typedef uchar uint8_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

#include "../context.h"

#define OFFLOAD_SHARED __local

#define OFFLOAD_GLOBAL _Pragma("GCC error \"OpenCL has no exported globals\"")
#define OFFLOAD__REFUSE_HEAP _Pragma("GCC error \"OpenCL has no device heap\"") 0
#define offload_malloc(size) OFFLOAD__REFUSE_HEAP
#define malloc(size) OFFLOAD__REFUSE_HEAP
#define calloc(count, size) OFFLOAD__REFUSE_HEAP

/* Outside a kernel's body these stand for the parameters of the same names. */
enum { offload__fault_record = 0, offload__launch_id = 0 };

/*
 * Only a kernel can declare shared variables, so the block-wide operations take the start of the dynamic shared memory.
 * The runtime defines OFFLOAD__NEEDS_SLOTS for a source that names one, and then adds that much to each launch.
 */
#define OFFLOAD__SLOTS ((__local ulong *)OFFLOAD__LAST_GRID)
#ifdef OFFLOAD__NEEDS_SLOTS
#define offload_dynamic_shared() ((__local void *)(OFFLOAD__SLOTS + (offload__items_in_block() + 15) / 16 * 16))
#else
#define offload_dynamic_shared() ((__local void *)OFFLOAD__LAST_GRID)
#endif

OFFLOAD__INLINE long offload_thread_id(int dimension) { return get_local_id(dimension); }
OFFLOAD__INLINE long offload_block_id(int dimension) { return get_group_id(dimension); }
OFFLOAD__INLINE long offload_block_size(int dimension) { return get_local_size(dimension); }
OFFLOAD__INLINE long offload_grid_size(int dimension) { return get_global_size(dimension); }
OFFLOAD__INLINE long offload_block_count(int dimension) { return get_num_groups(dimension); }

typedef long offload__rows;

#define offload_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// clang-format off
/* Replaces the types that OpenCL forbids for a kernel's parameter. Pasting finds a declaration's first word. */
#define OFFLOAD__ALLOWED(index, alias, declaration) OFFLOAD__SECOND(OFFLOAD__FOR_##declaration, declaration, ),
#define OFFLOAD__FOR_bool , uchar
#define OFFLOAD__FOR_size_t , ulong
#define OFFLOAD__FOR_ptrdiff_t , long

/*
 * The body is the kernel itself, because only a kernel can declare shared variables. The host cannot read a variable
 * of an OpenCL program, so each parameter has an empty kernel beside it, whose required block size is its type code
 * plus one. The driver's argument information supplies the rest.
 */
#define OFFLOAD__TYPE_MARKER(index, alias, declaration) \
    __kernel __attribute__((reqd_work_group_size(OFFLOAD__CODE(, , declaration) + 1, 1, 1))) void alias(void) {}
#define OFFLOAD__TYPE_MARKER_A(...) OFFLOAD__TYPE_MARKER(__VA_ARGS__) OFFLOAD__TYPE_MARKER_B
#define OFFLOAD__TYPE_MARKER_B(...) OFFLOAD__TYPE_MARKER(__VA_ARGS__) OFFLOAD__TYPE_MARKER_A
#define OFFLOAD__TYPE_MARKER_A_END
#define OFFLOAD__TYPE_MARKER_B_END

#define OFFLOAD__DEFINE(kind, name, ...)                                                              \
    OFFLOAD__WALK(OFFLOAD__TYPE_MARKER_A, offload__type_##name##_, __VA_ARGS__)                       \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wunused-parameter\"")       \
    __kernel void offload__kernel_##name(OFFLOAD__EACH(OFFLOAD__ALLOWED, OFFLOAD__NOTHING, __VA_ARGS__) \
                                         OFFLOAD__CONTEXT_PARAMETERS, __local long *OFFLOAD__LAST_##kind) \
    _Pragma("clang diagnostic pop")
// clang-format on

#endif
