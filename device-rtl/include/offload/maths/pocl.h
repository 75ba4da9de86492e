/*
 * PoCL defines each built-in, such as exp, as a macro for its own name, _cl_exp. Those macros must stay, since they
 * have also renamed whatever a source has declared so far. So this does to PoCL's names what widened.h and added.h do
 * to the plain ones.
 */
#ifndef OFFLOAD_MATHS_POCL_H
#define OFFLOAD_MATHS_POCL_H

#undef OFFLOAD__ROUNDED
#define OFFLOAD__ROUNDED(x) OFFLOAD__WIDEN(x)

#define _cl_atan(x) _cl_atan(OFFLOAD__WIDEN(x))
#define _cl_atan2(x, y) _cl_atan2(OFFLOAD__WIDEN(x), OFFLOAD__WIDEN(y))
#define _cl_copysign(x, y) _cl_copysign(OFFLOAD__WIDEN(x), OFFLOAD__WIDEN(y))
#define _cl_cos(x) _cl_cos(OFFLOAD__WIDEN(x))
#define _cl_exp(x) _cl_exp(OFFLOAD__WIDEN(x))
#define _cl_exp2(x) _cl_exp2(OFFLOAD__WIDEN(x))
#define _cl_fabs(x) _cl_fabs(OFFLOAD__WIDEN(x))
#define _cl_fma(x, y, z) _cl_fma(OFFLOAD__WIDEN(x), OFFLOAD__WIDEN(y), OFFLOAD__WIDEN(z))
#define _cl_fmax(x, y) _cl_fmax(OFFLOAD__WIDEN(x), OFFLOAD__WIDEN(y))
#define _cl_fmin(x, y) _cl_fmin(OFFLOAD__WIDEN(x), OFFLOAD__WIDEN(y))
#define _cl_log(x) _cl_log(OFFLOAD__WIDEN(x))
#define _cl_log10(x) _cl_log10(OFFLOAD__WIDEN(x))
#define _cl_log2(x) _cl_log2(OFFLOAD__WIDEN(x))
#define _cl_pow(x, y) _cl_pow(OFFLOAD__WIDEN(x), OFFLOAD__WIDEN(y))
#define _cl_sin(x) _cl_sin(OFFLOAD__WIDEN(x))
#define _cl_sqrt(x) _cl_sqrt(OFFLOAD__WIDEN(x))
#define _cl_tan(x) _cl_tan(OFFLOAD__WIDEN(x))
#define _cl_tanh(x) _cl_tanh(OFFLOAD__WIDEN(x))

/* While offload.h is read, the runtime hides the macro of a name that the source defines itself. */
#ifdef acos
#define _cl_acos(x) _cl_acos(OFFLOAD__WIDEN(x))
#endif
#ifdef acosh
#define _cl_acosh(x) _cl_acosh(OFFLOAD__WIDEN(x))
#endif
#ifdef asin
#define _cl_asin(x) _cl_asin(OFFLOAD__WIDEN(x))
#endif
#ifdef asinh
#define _cl_asinh(x) _cl_asinh(OFFLOAD__WIDEN(x))
#endif
#ifdef atanh
#define _cl_atanh(x) _cl_atanh(OFFLOAD__WIDEN(x))
#endif
#ifdef cbrt
#define _cl_cbrt(x) _cl_cbrt(OFFLOAD__WIDEN(x))
#endif
#ifdef cosh
#define _cl_cosh(x) _cl_cosh(OFFLOAD__WIDEN(x))
#endif
#ifdef erf
#define _cl_erf(x) _cl_erf(OFFLOAD__WIDEN(x))
#endif
#ifdef erfc
#define _cl_erfc(x) _cl_erfc(OFFLOAD__WIDEN(x))
#endif
#ifdef expm1
#define _cl_expm1(x) _cl_expm1(OFFLOAD__WIDEN(x))
#endif
#ifdef fdim
#define _cl_fdim(x, y) _cl_fdim(OFFLOAD__WIDEN(x), OFFLOAD__WIDEN(y))
#endif
#ifdef fmod
#define _cl_fmod(x, y) _cl_fmod(OFFLOAD__WIDEN(x), OFFLOAD__WIDEN(y))
#endif
#ifdef frexp
#define _cl_frexp(x, twos) _cl_frexp(OFFLOAD__WIDEN(x), twos)
#endif
#ifdef hypot
#define _cl_hypot(x, y) _cl_hypot(OFFLOAD__WIDEN(x), OFFLOAD__WIDEN(y))
#endif
#ifdef ilogb
#define _cl_ilogb(x) _cl_ilogb(OFFLOAD__WIDEN(x))
#endif
#ifdef ldexp
#define _cl_ldexp(x, twos) _cl_ldexp(OFFLOAD__WIDEN(x), twos)
#endif
#ifdef lgamma
#define _cl_lgamma(x) _cl_lgamma(OFFLOAD__WIDEN(x))
#endif
#ifdef log1p
#define _cl_log1p(x) _cl_log1p(OFFLOAD__WIDEN(x))
#endif
#ifdef logb
#define _cl_logb(x) _cl_logb(OFFLOAD__WIDEN(x))
#endif
#ifdef nextafter
#define _cl_nextafter(x, y) _cl_nextafter(OFFLOAD__WIDEN(x), OFFLOAD__WIDEN(y))
#endif
#ifdef remainder
#define _cl_remainder(x, y) _cl_remainder(OFFLOAD__WIDEN(x), OFFLOAD__WIDEN(y))
#endif
#ifdef remquo
#define _cl_remquo(x, y, quotient) _cl_remquo(OFFLOAD__WIDEN(x), OFFLOAD__WIDEN(y), quotient)
#endif
#ifdef rsqrt
#define _cl_rsqrt(x) _cl_rsqrt(OFFLOAD__WIDEN(x))
#endif
#ifdef sinh
#define _cl_sinh(x) _cl_sinh(OFFLOAD__WIDEN(x))
#endif
#ifdef tgamma
#define _cl_tgamma(x) _cl_tgamma(OFFLOAD__WIDEN(x))
#endif
#ifdef nan
#define _cl_nan(tag) ((void)(tag), NAN * 1.0)
#endif
#ifdef min
#define _cl_min(x, y) OFFLOAD__EXTREME(min, x, y)
#endif
#ifdef max
#define _cl_max(x, y) OFFLOAD__EXTREME(max, x, y)
#endif

#endif
