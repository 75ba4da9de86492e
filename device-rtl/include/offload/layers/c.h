/* What the layers share whose language is C, which is all but OpenCL. */
#ifndef OFFLOAD_LAYERS_C_H
#define OFFLOAD_LAYERS_C_H

#ifndef __CUDACC__
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

/* Mark pointers to device memory and to constants. Only OpenCL needs to be told. */
#define __global
#define __constant

#include "../context.h"

#if defined(__CUDACC__)
#define OFFLOAD__EXPORT extern "C" __device__
#elif defined(__NVPTX__)
#define OFFLOAD__EXPORT __attribute__((visibility("default"), used))
#else
/* With default visibility, a variable named time or step would be the C library's function of that name. */
#define OFFLOAD__EXPORT __attribute__((visibility("protected"), used))
#endif

#ifdef __CUDACC__
/* The runtime takes the namespace out of the variable's name. */
#define OFFLOAD_GLOBAL __device__
#else
#define OFFLOAD_GLOBAL OFFLOAD__EXPORT
#endif

/* The runtime defines this name, which holds the source's hash and so tells which images are builds of one file. */
#ifdef OFFLOAD__SOURCE
OFFLOAD__EXPORT const char OFFLOAD__SOURCE = 1;
#endif

// clang-format off
/* The prototype comes first, so that a mistake in the parameters is reported plainly. */
#define OFFLOAD__DEFINE(kind, name, ...)                                              \
    OFFLOAD__BODY(kind, name, __VA_ARGS__);                                           \
    OFFLOAD__EXPORT OFFLOAD__SIGNATURE(kind, offload__signature_##name, __VA_ARGS__); \
    OFFLOAD__ENTRY(kind, name, __VA_ARGS__)                                           \
    OFFLOAD__BODY(kind, name, __VA_ARGS__)

/* The last parameter is there for its name alone, which tells the body what kind of kernel it is in. */
#define OFFLOAD__BODY(kind, name, ...) \
    OFFLOAD__INLINE void offload__body_##name(__VA_ARGS__ __VA_OPT__(,) __attribute__((unused)) long OFFLOAD__LAST_##kind)

/*
 * A macro cannot get the name out of a declaration, so an entry declares the same types under names of its own. Every
 * pointer becomes void *, and a type that is neither a number nor a pointer does not compile.
 */
#ifndef OFFLOAD__TYPE_OF
#define OFFLOAD__ZERO_OF(type, code, extra) void (*)(type): (type)0,
/* An older gcc would turn a pointer into an integer of 128 bits with only a warning. */
#if defined(__SIZEOF_INT128__) && !defined(__clang__) && !defined(__ve__)
#define OFFLOAD__TOO_WIDE void (*)(__int128_t): *(struct offload__context *)0, void (*)(__uint128_t): *(struct offload__context *)0,
#else
#define OFFLOAD__TOO_WIDE
#endif
#define OFFLOAD__TYPE_OF(declaration) \
    __typeof__(_Generic((void (*)(declaration))0, OFFLOAD__TYPES(OFFLOAD__ZERO_OF, ) OFFLOAD__TOO_WIDE default: (void *)0))
#endif
#define OFFLOAD__PARAMETER(index, alias, declaration) OFFLOAD__TYPE_OF(declaration) alias,
#define OFFLOAD__ALIAS(index, alias, declaration) alias,
// clang-format on

#endif
