/*
 * NVRTC and nvcc compile only C++. This gives them the words of C, and of its freestanding headers, that C++ lacks.
 * What no macro can translate is left to the runtime's class CudaDialect, which also puts the source, with offload.h,
 * into a namespace. So the user's names hide CUDA's own, such as float3.
 */
#ifndef OFFLOAD_CUDA_DIALECT_H
#define OFFLOAD_CUDA_DIALECT_H

/* C allows a narrowing initialiser, a string as a char *, and a jump over an initialiser. */
#pragma nv_diag_suppress 2361, 2362, 2464, 546
/* These would change a program's meaning: an attribute is ignored, or a variable is left on the host. */
#pragma nv_diag_error 1097, 20091, 20094, 20095, 20096

#ifdef __CUDACC_RTC__
#include "limits.h"
#else
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#endif

#define __NVPTX__ 1
#undef __STDC_VERSION__
#define __STDC_VERSION__ 201710L
#define restrict __restrict__
#define register
#define _Bool bool
#define _Noreturn
#define _Static_assert static_assert
#define _Alignas(bytes) __align__(bytes)
#define _Alignof alignof
#define __auto_type auto

// clang-format off
template <class A, class B> struct offload__same { static const bool value = false; };
template <class T> struct offload__same<T, T> { static const bool value = true; };

template <class T> struct offload__identity { typedef T type; };
template <class T> struct offload__identity<T &> { typedef T type; };
template <class T> using offload__type = typename offload__identity<T>::type;

/* The type of a compound literal. An array has none, because a pointer to it would outlive it. */
template <class T> struct offload__unless_array { typedef T type; };
template <class T> struct offload__unless_array<T[]> {};
template <class T, size_t N> struct offload__unless_array<T[N]> {};
template <class T> using offload__literal = typename offload__unless_array<T>::type;

/* Stands for void * or const void *, which in C convert to any pointer by themselves. */
template <class P> struct offload__pointer {
    void *address;
    offload__pointer() = default;
    __device__ constexpr offload__pointer(const volatile void *pointer) : address((void *)pointer) {}
    template <class T, class = decltype(T(1) % 1)> __device__ explicit offload__pointer(T number) : address((void *)number) {}
    template <class Q> __device__ constexpr offload__pointer(offload__pointer<Q> other) : address(other.address) {}
    template <class T> __device__ operator T *() const { return (T *)address; }
    template <class T, class = decltype(T(1) % 1)> __device__ explicit operator T() const { return (T)address; }
    __device__ explicit operator bool() const { return address; }
    __device__ offload__pointer operator+(long bytes) const { return (char *)address + bytes; }
};

#define OFFLOAD__COMPARISON(is)                                                                                     \
    template <class P, class T> __device__ bool operator is(offload__pointer<P> a, T b) { return a.address is (void *)b; } \
    template <class P, class T> __device__ bool operator is(T a, offload__pointer<P> b) { return (void *)a is b.address; } \
    template <class P, class Q> __device__ bool operator is(offload__pointer<P> a, offload__pointer<Q> b) { return a.address is b.address; }
OFFLOAD__COMPARISON(==) OFFLOAD__COMPARISON(!=) OFFLOAD__COMPARISON(<) OFFLOAD__COMPARISON(>) OFFLOAD__COMPARISON(<=) OFFLOAD__COMPARISON(>=)

/* The type that an entry has for a parameter, as C sees it. */
template <class T> struct offload__passed {
    static_assert(!__is_class(T) && !__is_union(T) && sizeof(T) <= 8,
                  "a kernel's parameter is not a number, a bool or a pointer; pass a structure or a vector in a buffer");
    typedef T type;
};
template <class P> struct offload__passed<offload__pointer<P>> { typedef P type; };
template <class F> struct offload__parameter;
template <class T> struct offload__parameter<void(T)> : offload__passed<T> {};

/* In C an enumeration is an integer. The sign is 0, 1, or 2 if it is unknown. NVRTC would take each for signed. */
template <int sign> struct offload__with_sign;
template <> struct offload__with_sign<0> { typedef unsigned type; };
template <> struct offload__with_sign<1> { typedef int type; };
#ifdef __CUDACC_RTC__
template <auto sign> using offload__integer = typename offload__with_sign<sizeof sign == 4 ? sign : 2>::type;
#else
template <auto sign> using offload__integer = __underlying_type(decltype(sign));
#endif
// clang-format on

/* These are expanded among the user's macros, so they use no plain word. */
template <class F> using offload__type_of = typename offload__parameter<F>::type;
template <class F, class T> constexpr bool offload__is = offload__same<offload__type_of<F>, T>::value;
#define OFFLOAD__TYPE_OF(declaration) offload__type_of<void(declaration)>
#define OFFLOAD__IS(declaration, type) (offload__is<void(declaration), type>)

#ifdef __CUDACC_RTC__
#define __typeof__(value) offload__type<decltype(value)>
#define typeof(value) __typeof__(value)
#define __asm__ asm
#define __volatile__ volatile
#define __inline__ inline
#define __builtin_fabs(x) ::fabs((double)(x))
#define __builtin_fabsf(x) ::fabsf(x)
#define __builtin_sqrt(x) ::sqrt((double)(x))
#define __builtin_sqrtf(x) ::sqrtf(x)
#define __builtin_abs(x) ::abs((int)(x))
#define __builtin_inff() (1.0f / 0.0f)
#endif

#define __builtin_popcount(x) __popc(x)
#define __builtin_popcountl(x) __popcll(x)
#define __builtin_popcountll(x) __popcll(x)
#define __builtin_clz(x) __clz(x)
#define __builtin_clzl(x) __clzll(x)
#define __builtin_clzll(x) __clzll(x)
#define __builtin_ctz(x) __clz(__brev(x))
#define __builtin_ctzl(x) __clzll(__brevll(x))
#define __builtin_ctzll(x) __clzll(__brevll(x))
#define __builtin_ffs(x) __ffs(x)
#define __builtin_bswap32(x) __byte_perm(x, 0, 0x0123)
#define __builtin_memcpy(to, from, bytes) ::memcpy(to, from, bytes)
#define __builtin_memset(to, byte, bytes) ::memset(to, byte, bytes)
#define __builtin_trap() __trap()

/* Clang's names for the special registers, so that nvptx.h is the same text for every compiler. */
#define OFFLOAD__REGISTER(name, variable)                                                      \
    static __device__ inline unsigned __nvvm_read_ptx_sreg_##name##_x() { return variable.x; } \
    static __device__ inline unsigned __nvvm_read_ptx_sreg_##name##_y() { return variable.y; } \
    static __device__ inline unsigned __nvvm_read_ptx_sreg_##name##_z() { return variable.z; }
OFFLOAD__REGISTER(tid, threadIdx)
OFFLOAD__REGISTER(ntid, blockDim)
OFFLOAD__REGISTER(ctaid, blockIdx)
OFFLOAD__REGISTER(nctaid, gridDim)

#include "atomics.h"

#endif
