/*
 * The GPUs' instructions that estimate a function of a float. They may take a subnormal argument or result for zero.
 * The vendors document errors of at most 2 ulps for exp2 and rsqrt, and 1 ulp for the reciprocal. The test defines
 * OFFLOAD__OTHER_ESTIMATES, and supplies functions that are that far out.
 */
#ifndef OFFLOAD_MATHS_OWN_ESTIMATES_H
#define OFFLOAD_MATHS_OWN_ESTIMATES_H

#if defined(OFFLOAD__OTHER_ESTIMATES)

#elif defined(__NVPTX__)
/* The built-ins for these differ between versions of clang. */
#define OFFLOAD__ESTIMATE(name, instruction)                      \
    OFFLOAD__INLINE float offload__estimate_##name(float x) {     \
        __asm__(instruction ".approx.ftz.f32 %0, %0;" : "+f"(x)); \
        return x;                                                 \
    }
OFFLOAD__ESTIMATE(exp2, "ex2")
OFFLOAD__ESTIMATE(reciprocal, "rcp")
OFFLOAD__ESTIMATE(rsqrt, "rsqrt")

#elif defined(__AMDGPU__)
#if __has_builtin(__builtin_amdgcn_exp2f)
#define offload__estimate_exp2 __builtin_amdgcn_exp2f
#else
#define offload__estimate_exp2 __builtin_exp2f
#endif
#define offload__estimate_reciprocal __builtin_amdgcn_rcpf
#define offload__estimate_rsqrt __builtin_amdgcn_rsqf

#else
/* The host and the Vector Engine have no such instructions. */
#define OFFLOAD__NO_ESTIMATES
OFFLOAD__INLINE float offload__exp2_by_polynomialf(float x);
#define offload__estimate_exp2 offload__exp2_by_polynomialf
#define offload__estimate_reciprocal(x) (1 / (x))
#define offload__estimate_rsqrt(x) (1 / __builtin_sqrtf(x))
#endif

#endif
