/*
 * On the host, these macros put our own functions in the place of the C library's. Ours have no call, loop or table, so
 * a loop around them vectorises, with the same results in its vectors as in its remainder. The C library's vector forms
 * would not give that, exceed our bounds, and differ between its releases.
 *
 * The sine, cosine and tangent of a double are not here: a huge angle needs a table, which costs what vectors gain.
 *
 * As in added.h, each macro yields to a source's own, and the runtime takes the names from the lines with #define.
 */
#ifndef OFFLOAD_MATHS_INLINED_H
#define OFFLOAD_MATHS_INLINED_H

/* A constant is left to the compiler, which also accepts it in the initialiser of a static variable. */
#define OFFLOAD__INLINED_1(name, f, x) \
    (__builtin_constant_p(x) ? __builtin_##name##f(x) : offload__kept##f(offload__##name##f(offload__kept##f(x))))
#define OFFLOAD__INLINED_UNLESS(folds, name, f, x, y) \
    ((folds) ? __builtin_##name##f(x, y)              \
             : offload__kept##f(offload__##name##f(offload__kept##f(x), offload__kept##f(y))))
#define OFFLOAD__INLINED_2(name, f, x, y) \
    OFFLOAD__INLINED_UNLESS(__builtin_constant_p(x) && __builtin_constant_p(y), name, f, x, y)
/* The compiler makes a square one product. */
#define OFFLOAD__POWER(f, x, y) \
    OFFLOAD__INLINED_UNLESS(__builtin_constant_p(y) && (__builtin_constant_p(x) || (y) == 2), pow, f, x, y)

#ifndef acos
#define acos(...) OFFLOAD__INLINED_1(acos, , (__VA_ARGS__))
#endif
#ifndef acosf
#define acosf(...) OFFLOAD__INLINED_1(acos, f, (__VA_ARGS__))
#endif
#ifndef acosh
#define acosh(...) OFFLOAD__INLINED_1(acosh, , (__VA_ARGS__))
#endif
#ifndef acoshf
#define acoshf(...) OFFLOAD__INLINED_1(acosh, f, (__VA_ARGS__))
#endif
#ifndef asin
#define asin(...) OFFLOAD__INLINED_1(asin, , (__VA_ARGS__))
#endif
#ifndef asinf
#define asinf(...) OFFLOAD__INLINED_1(asin, f, (__VA_ARGS__))
#endif
#ifndef asinh
#define asinh(...) OFFLOAD__INLINED_1(asinh, , (__VA_ARGS__))
#endif
#ifndef asinhf
#define asinhf(...) OFFLOAD__INLINED_1(asinh, f, (__VA_ARGS__))
#endif
#ifndef atan
#define atan(...) OFFLOAD__INLINED_1(atan, , (__VA_ARGS__))
#endif
#ifndef atanf
#define atanf(...) OFFLOAD__INLINED_1(atan, f, (__VA_ARGS__))
#endif
#ifndef atan2
#define atan2(x, y) OFFLOAD__INLINED_2(atan2, , x, y)
#endif
#ifndef atan2f
#define atan2f(x, y) OFFLOAD__INLINED_2(atan2, f, x, y)
#endif
#ifndef atanh
#define atanh(...) OFFLOAD__INLINED_1(atanh, , (__VA_ARGS__))
#endif
#ifndef atanhf
#define atanhf(...) OFFLOAD__INLINED_1(atanh, f, (__VA_ARGS__))
#endif
#ifndef cbrt
#define cbrt(...) OFFLOAD__INLINED_1(cbrt, , (__VA_ARGS__))
#endif
#ifndef cbrtf
#define cbrtf(...) OFFLOAD__INLINED_1(cbrt, f, (__VA_ARGS__))
#endif
#ifndef cosf
#define cosf(...) OFFLOAD__INLINED_1(cos, f, (__VA_ARGS__))
#endif
#ifndef cosh
#define cosh(...) OFFLOAD__INLINED_1(cosh, , (__VA_ARGS__))
#endif
#ifndef coshf
#define coshf(...) OFFLOAD__INLINED_1(cosh, f, (__VA_ARGS__))
#endif
#ifndef erf
#define erf(...) OFFLOAD__INLINED_1(erf, , (__VA_ARGS__))
#endif
#ifndef erff
#define erff(...) OFFLOAD__INLINED_1(erf, f, (__VA_ARGS__))
#endif
#ifndef erfc
#define erfc(...) OFFLOAD__INLINED_1(erfc, , (__VA_ARGS__))
#endif
#ifndef erfcf
#define erfcf(...) OFFLOAD__INLINED_1(erfc, f, (__VA_ARGS__))
#endif
#ifndef exp
#define exp(...) OFFLOAD__INLINED_1(exp, , (__VA_ARGS__))
#endif
#ifndef expf
#define expf(...) OFFLOAD__INLINED_1(exp, f, (__VA_ARGS__))
#endif
#ifndef exp2
#define exp2(...) OFFLOAD__INLINED_1(exp2, , (__VA_ARGS__))
#endif
#ifndef exp2f
#define exp2f(...) OFFLOAD__INLINED_1(exp2, f, (__VA_ARGS__))
#endif
#ifndef expm1
#define expm1(...) OFFLOAD__INLINED_1(expm1, , (__VA_ARGS__))
#endif
#ifndef expm1f
#define expm1f(...) OFFLOAD__INLINED_1(expm1, f, (__VA_ARGS__))
#endif
#ifndef hypot
#define hypot(x, y) OFFLOAD__INLINED_2(hypot, , x, y)
#endif
#ifndef hypotf
#define hypotf(x, y) OFFLOAD__INLINED_2(hypot, f, x, y)
#endif
#ifndef log
#define log(...) OFFLOAD__INLINED_1(log, , (__VA_ARGS__))
#endif
#ifndef logf
#define logf(...) OFFLOAD__INLINED_1(log, f, (__VA_ARGS__))
#endif
#ifndef log10
#define log10(...) OFFLOAD__INLINED_1(log10, , (__VA_ARGS__))
#endif
#ifndef log10f
#define log10f(...) OFFLOAD__INLINED_1(log10, f, (__VA_ARGS__))
#endif
#ifndef log1p
#define log1p(...) OFFLOAD__INLINED_1(log1p, , (__VA_ARGS__))
#endif
#ifndef log1pf
#define log1pf(...) OFFLOAD__INLINED_1(log1p, f, (__VA_ARGS__))
#endif
#ifndef log2
#define log2(...) OFFLOAD__INLINED_1(log2, , (__VA_ARGS__))
#endif
#ifndef log2f
#define log2f(...) OFFLOAD__INLINED_1(log2, f, (__VA_ARGS__))
#endif
#ifndef pow
#define pow(x, y) OFFLOAD__POWER(, x, y)
#endif
#ifndef powf
#define powf(x, y) OFFLOAD__POWER(f, x, y)
#endif
#ifndef sinf
#define sinf(...) OFFLOAD__INLINED_1(sin, f, (__VA_ARGS__))
#endif
#ifndef sinh
#define sinh(...) OFFLOAD__INLINED_1(sinh, , (__VA_ARGS__))
#endif
#ifndef sinhf
#define sinhf(...) OFFLOAD__INLINED_1(sinh, f, (__VA_ARGS__))
#endif
#ifndef tanf
#define tanf(...) OFFLOAD__INLINED_1(tan, f, (__VA_ARGS__))
#endif
#ifndef tanh
#define tanh(...) OFFLOAD__INLINED_1(tanh, , (__VA_ARGS__))
#endif
#ifndef tanhf
#define tanhf(...) OFFLOAD__INLINED_1(tanh, f, (__VA_ARGS__))
#endif

#ifdef OFFLOAD__COMPARED_REALS
#ifndef fmax
#define fmax(x, y) OFFLOAD__INLINED_2(fmax, , x, y)
#endif
#ifndef fmaxf
#define fmaxf(x, y) OFFLOAD__INLINED_2(fmax, f, x, y)
#endif
#ifndef fmin
#define fmin(x, y) OFFLOAD__INLINED_2(fmin, , x, y)
#endif
#ifndef fminf
#define fminf(x, y) OFFLOAD__INLINED_2(fmin, f, x, y)
#endif
#endif

#endif
