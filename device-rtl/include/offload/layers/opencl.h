/*
 * The layer for OpenCL C, which has no heap and no exported globals. It needs overloading, as compilers that are built
 * on clang have it. The runtime's package compile.opencl prepares the source, and defines OFFLOAD__PREPARED.
 */
#ifndef OFFLOAD_LAYERS_OPENCL_H
#define OFFLOAD_LAYERS_OPENCL_H

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef signed char int8_t;
typedef uchar uint8_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

#include "../context.h"

#ifdef OFFLOAD__PREPARED
/* The fast types have the sizes that they have on the host. */
typedef int8_t int_least8_t, int_fast8_t;
typedef short int_least16_t;
typedef int int_least32_t;
typedef long int_least64_t, int_fast16_t, int_fast32_t, int_fast64_t, intmax_t;
typedef uchar uint_least8_t, uint_fast8_t;
typedef ushort uint_least16_t;
typedef uint uint_least32_t;
typedef ulong uint_least64_t, uint_fast16_t, uint_fast32_t, uint_fast64_t, uintmax_t;

#include "../stdint_limits.h"
#define FLT_TRUE_MIN 0x1p-149f
#define DBL_TRUE_MIN 0x1p-1074
#define FLT_DECIMAL_DIG 9
#define DBL_DECIMAL_DIG 17
#define LLONG_MIN LONG_MIN
#define LLONG_MAX LONG_MAX
#define ULLONG_MAX ULONG_MAX
#ifndef NULL
#define NULL ((void *)0)
#endif
#ifndef offsetof
#define offsetof(type, member) __builtin_offsetof(type, member)
#endif
#endif

/* The address space of a constant outside a function. Where it can be global, any pointer to global memory takes it. */
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_program_scope_global_variables)
#define OFFLOAD__CONSTANT
#else
#define OFFLOAD__CONSTANT __constant
#endif

/* For one inside a function, where OpenCL C 1.2 allows no static. */
#if __OPENCL_C_VERSION__ < 200
#define OFFLOAD__STATIC_CONSTANT
#else
#define OFFLOAD__STATIC_CONSTANT static OFFLOAD__CONSTANT
#endif

#define OFFLOAD_SHARED __local

#define OFFLOAD_GLOBAL _Pragma("GCC error \"OpenCL has no exported globals\"")
#define OFFLOAD__REFUSE_HEAP _Pragma("GCC error \"OpenCL has no device heap\"") 0
#define offload_malloc(size) OFFLOAD__REFUSE_HEAP
#define malloc(size) OFFLOAD__REFUSE_HEAP
#define calloc(count, size) OFFLOAD__REFUSE_HEAP

/* These stand in where the parameters of the same names are not in reach, as in a plain OpenCL kernel. */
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
/*
 * The body is the kernel itself, because only a kernel can declare shared variables. The host cannot read a variable
 * of an OpenCL program, so each parameter has an empty kernel beside it, whose required block size is its type code
 * plus one. The driver's argument information supplies the rest.
 */
#define OFFLOAD__TYPE_MARKER(marker, declaration) \
    __kernel __attribute__((reqd_work_group_size(OFFLOAD__CODE(, , declaration) + 1, 1, 1))) void marker(void) {}

#ifndef OFFLOAD__PREPARED
/* For a compiler that is run by hand, and takes variadic macros. Pasting finds a declaration's first word. */
#define OFFLOAD__ALLOWED(index, alias, declaration) OFFLOAD__SECOND(OFFLOAD__FOR_##declaration, declaration, ),
#define OFFLOAD__FOR_bool , uchar
#define OFFLOAD__FOR_size_t , ulong
#define OFFLOAD__FOR_ptrdiff_t , long

#define OFFLOAD__DEFINE(kind, name, ...)                                                              \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wunused-parameter\"")       \
    __kernel void offload__kernel_##name(OFFLOAD__EACH(OFFLOAD__ALLOWED, OFFLOAD__NOTHING, __VA_ARGS__) \
                                         OFFLOAD__CONTEXT_PARAMETERS, __local long *OFFLOAD__LAST_##kind) \
    _Pragma("clang diagnostic pop")
#endif
// clang-format on

#endif
