/*
 * The element type, and its relatives:
 *
 *   word     its bits
 *   number   what it is multiplied in; unsigned for an integer, so that it wraps around
 *   wide     what it is added up in
 */
typedef ELEMENT element;

#if BITS == 32
typedef uint32_t word;
typedef int32_t signed_word;
#define FRACTION_BITS 23
#else
typedef uint64_t word;
typedef int64_t signed_word;
#define FRACTION_BITS 52
#endif

#define SIGN ((word)1 << (BITS - 1))
#define FRACTION (((word)1 << FRACTION_BITS) - 1)
#define ALL_ONES (~(word)0)

#if !IS_REAL
typedef word number;
typedef uint64_t wide;
#define GREATEST (SIGN - 1)
#define LEAST SIGN
#else
typedef element number;
#if defined(__OPENCL_C_VERSION__) && !defined(cl_khr_fp64)
typedef float wide;
#else
typedef double wide;
#endif
#define GREATEST (~SIGN & ~FRACTION)
#define LEAST (~FRACTION)
#endif

static inline word bits_of(element x) {
    union {
        element value;
        word bits;
    } both = {x};
    return both.bits;
}

static inline element element_of(word bits) {
    union {
        word bits;
        element value;
    } both = {bits};
    return both.value;
}

static inline bool is_nan(word bits) { return IS_REAL && (bits & ~SIGN) > GREATEST; }

/* Ranks compare as Arrays.sort compares elements: -0.0 is below 0.0, and every NaN is above infinity. */
static inline word rank_of(word bits) {
    word flipped = bits ^ (IS_REAL ? (word)((signed_word)bits >> (BITS - 1)) | SIGN : SIGN);
    return is_nan(bits) ? ALL_ONES : flipped;
}
