/* What the layers share whose language is C, which is all but OpenCL. */
#ifndef OFFLOAD_LAYERS_C_H
#define OFFLOAD_LAYERS_C_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Mark pointers to device memory and to constants. Only OpenCL needs to be told. */
#define __global
#define __constant

#include "../context.h"

#define OFFLOAD__EXPORT __attribute__((visibility("default"), used))
#define OFFLOAD_GLOBAL OFFLOAD__EXPORT

// clang-format off
/* The prototype comes first, so that a mistake in the parameters is reported plainly. */
#define OFFLOAD__DEFINE(kind, name, ...)                                        \
    OFFLOAD__INLINE void offload__body_##name(OFFLOAD__OR_VOID(__VA_ARGS__));   \
    OFFLOAD__EXPORT OFFLOAD__SIGNATURE(kind, offload__signature_##name, __VA_ARGS__); \
    OFFLOAD__ENTRY(kind, name, __VA_ARGS__)                                     \
    OFFLOAD__INLINE void offload__body_##name(OFFLOAD__OR_VOID(__VA_ARGS__))

/*
 * A macro cannot get the name out of a declaration, so an entry declares the same types under names of its own. Every
 * pointer becomes void *, and a type that is neither a number nor a pointer does not compile.
 */
#define OFFLOAD__ZERO_OF(type, code, extra) void (*)(type): (type)0,
#define OFFLOAD__TYPE_OF(declaration) \
    __typeof__(_Generic((void (*)(declaration))0, OFFLOAD__TYPES(OFFLOAD__ZERO_OF, ) default: (void *)0))
#define OFFLOAD__PARAMETER(index, alias, declaration) OFFLOAD__TYPE_OF(declaration) alias,
#define OFFLOAD__ALIAS(index, alias, declaration) alias
// clang-format on

#endif
