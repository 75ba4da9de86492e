/*
 * Records the instruction sets that the compiler was allowed, under the names that /proc/cpuinfo gives them. The
 * runtime refuses an image on a CPU that lacks one, where it would end the process.
 */
#ifndef OFFLOAD_LAYERS_CPU_FEATURES_H
#define OFFLOAD_LAYERS_CPU_FEATURES_H

// clang-format off
/* Gives the name if the macro is defined as 1, since pasting that value makes a second argument appear. */
#define OFFLOAD__IF(macro, name) OFFLOAD__IF_VALUE(macro, name)
#define OFFLOAD__IF_VALUE(value, name) OFFLOAD__SECOND(OFFLOAD__WHEN_##value name " ", "", )
#define OFFLOAD__WHEN_1 ,

OFFLOAD__EXPORT __attribute__((weak)) const char offload__cpu_features[] = ""
    OFFLOAD__IF(__SSE3__, "pni")
    OFFLOAD__IF(__SSSE3__, "ssse3")
    OFFLOAD__IF(__SSE4_1__, "sse4_1")
    OFFLOAD__IF(__SSE4_2__, "sse4_2")
    OFFLOAD__IF(__SSE4A__, "sse4a")
    OFFLOAD__IF(__POPCNT__, "popcnt")
    OFFLOAD__IF(__LZCNT__, "abm")
    OFFLOAD__IF(__MOVBE__, "movbe")
    OFFLOAD__IF(__BMI__, "bmi1")
    OFFLOAD__IF(__BMI2__, "bmi2")
    OFFLOAD__IF(__ADX__, "adx")
    OFFLOAD__IF(__AES__, "aes")
    OFFLOAD__IF(__PCLMUL__, "pclmulqdq")
    OFFLOAD__IF(__SHA__, "sha_ni")
    OFFLOAD__IF(__GFNI__, "gfni")
    OFFLOAD__IF(__VAES__, "vaes")
    OFFLOAD__IF(__VPCLMULQDQ__, "vpclmulqdq")
    OFFLOAD__IF(__F16C__, "f16c")
    OFFLOAD__IF(__FMA__, "fma")
    OFFLOAD__IF(__FMA4__, "fma4")
    OFFLOAD__IF(__XOP__, "xop")
    OFFLOAD__IF(__TBM__, "tbm")
    OFFLOAD__IF(__AVX__, "avx")
    OFFLOAD__IF(__AVX2__, "avx2")
    OFFLOAD__IF(__AVXVNNI__, "avx_vnni")
    OFFLOAD__IF(__AVX512F__, "avx512f")
    OFFLOAD__IF(__AVX512CD__, "avx512cd")
    OFFLOAD__IF(__AVX512BW__, "avx512bw")
    OFFLOAD__IF(__AVX512DQ__, "avx512dq")
    OFFLOAD__IF(__AVX512VL__, "avx512vl")
    OFFLOAD__IF(__AVX512IFMA__, "avx512ifma")
    OFFLOAD__IF(__AVX512VBMI__, "avx512vbmi")
    OFFLOAD__IF(__AVX512VBMI2__, "avx512_vbmi2")
    OFFLOAD__IF(__AVX512VNNI__, "avx512_vnni")
    OFFLOAD__IF(__AVX512BITALG__, "avx512_bitalg")
    OFFLOAD__IF(__AVX512VPOPCNTDQ__, "avx512_vpopcntdq")
    OFFLOAD__IF(__AVX512BF16__, "avx512_bf16")
    OFFLOAD__IF(__AVX512FP16__, "avx512_fp16")
    OFFLOAD__IF(__ARM_FEATURE_ATOMICS, "atomics")
    OFFLOAD__IF(__ARM_FEATURE_CRC32, "crc32")
    OFFLOAD__IF(__ARM_FEATURE_AES, "aes")
    OFFLOAD__IF(__ARM_FEATURE_SHA2, "sha2")
    OFFLOAD__IF(__ARM_FEATURE_SHA3, "sha3")
    OFFLOAD__IF(__ARM_FEATURE_DOTPROD, "asimddp")
    OFFLOAD__IF(__ARM_FEATURE_QRDMX, "asimdrdm")
    OFFLOAD__IF(__ARM_FEATURE_COMPLEX, "fcma")
    OFFLOAD__IF(__ARM_FEATURE_RCPC, "lrcpc")
    OFFLOAD__IF(__ARM_FEATURE_FRINT, "frint")
    OFFLOAD__IF(__ARM_FEATURE_FP16_VECTOR_ARITHMETIC, "asimdhp")
    OFFLOAD__IF(__ARM_FEATURE_MATMUL_INT8, "i8mm")
    OFFLOAD__IF(__ARM_FEATURE_BF16, "bf16")
    OFFLOAD__IF(__ARM_FEATURE_SVE, "sve")
    OFFLOAD__IF(__ARM_FEATURE_SVE2, "sve2")
    OFFLOAD__IF(__ARM_FEATURE_MOPS, "mops")
    ;
// clang-format on

#endif
