/*
 * What the C that is translated from Java is written against. Only the translator's output should include it.
 *
 * A translated kernel ends its parameters with some that the runtime fills in, and which its class JavaParameters
 * reads:
 *
 *   int offload__length_N       the length of the array that is parameter N
 *   offload__partials           scratch memory for Work.sum, if the kernel has one
 *   int offload__phase_of_N     the runtime launches the kernel N times, and counts this up from 0
 */
#ifndef OFFLOAD_JAVA_H
#define OFFLOAD_JAVA_H

#include "../offload.h"

#if !defined(__OPENCL_C_VERSION__) || defined(cl_khr_fp64)
#define JAVA_HAS_DOUBLE
#endif

/* Java never fuses a product and a sum. For gcc and NVIDIA's compilers, the runtime passes a flag when it sees this
 * file. */
#if defined(__OPENCL_C_VERSION__)
#pragma OPENCL FP_CONTRACT OFF
#elif defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#endif

/* A function that is too large to be copied to each of its calls. */
#ifdef __CUDACC__
#define JAVA_CALLED static __device__ __noinline__
#else
#define JAVA_CALLED static __attribute__((noinline))
#endif
#define JAVA_INLINE OFFLOAD__INLINE

#define JAVA_CLEAR(array, length) \
    for (int at = 0; at < length; at++) array[at] = 0

#include "java/numbers.h"

#include "java/blocks.h"
#include "java/exceptions.h"
#include "java/exponential.h"
#include "java/loops.h"

#endif
