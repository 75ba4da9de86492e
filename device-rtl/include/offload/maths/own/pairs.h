/*
 * Numbers with about twice the type's digits, held as a sum of two. They serve where a later step would magnify a
 * rounding error. Included once for each type: see ../own.h.
 */

struct OFFLOAD__R(parts) {
#ifdef OFFLOAD__INLINED_MATHS
    /* Clang would pass a smaller pair of floats as one short vector, and then not vectorise the loop around them. */
    _Alignas(16) offload__real high, low;
#else
    offload__real high, low;
#endif
};

/* What the rounding of a sum has lost. */
OFFLOAD__INLINE offload__real OFFLOAD__R(lost)(offload__real larger, offload__real smaller, offload__real sum) {
    return OFFLOAD__R(kept)(OFFLOAD__R(kept)(larger - sum) + smaller);
}

/* The high part of x must be zero, or the larger. */
OFFLOAD__INLINE offload__pair OFFLOAD__R(pair_sum)(offload__pair x, offload__pair y) {
    offload__real high = OFFLOAD__R(kept)(x.high + y.high);
    return (offload__pair){high, OFFLOAD__R(lost)(x.high, y.high, high) + (x.low + y.low)};
}

/* Makes the high part the sum, rounded. */
OFFLOAD__INLINE offload__pair OFFLOAD__R(pair_rounded)(offload__pair x) {
    offload__real high = OFFLOAD__R(kept)(x.high + x.low);
    return (offload__pair){high, OFFLOAD__R(lost)(x.high, x.low, high)};
}

/* A plain multiplication could be fused with a later addition, which would count the low part twice. */
OFFLOAD__INLINE offload__pair OFFLOAD__R(exact_product)(offload__real x, offload__real y) {
    offload__real high = OFFLOAD__FMA(x, y, 0);
    return (offload__pair){high, OFFLOAD__FMA(x, y, -high)};
}

OFFLOAD__INLINE offload__pair OFFLOAD__R(pair_times)(offload__pair x, offload__real y) {
    offload__pair product = OFFLOAD__R(exact_product)(x.high, y);
    return (offload__pair){product.high, OFFLOAD__FMA(x.low, y, product.low)};
}

OFFLOAD__INLINE offload__pair OFFLOAD__R(pair_product)(offload__pair x, offload__pair y) {
    offload__pair product = OFFLOAD__R(pair_times)(x, y.high);
    return (offload__pair){product.high, OFFLOAD__FMA(x.high, y.low, product.low)};
}

OFFLOAD__INLINE offload__pair OFFLOAD__R(pair_quotient)(offload__pair x, offload__pair y) {
    offload__real inverse = OFFLOAD__R(reciprocal)(y.high), high = x.high * inverse;
    high = OFFLOAD__FMA(OFFLOAD__FMA(-high, y.high, x.high), inverse, high);
    return (offload__pair){high, OFFLOAD__FMA(-high, y.low, OFFLOAD__FMA(-high, y.high, x.high) + x.low) * inverse};
}

/* Shorter than a division of floats, and nearly as good, but only for finite numbers in the range of reciprocal. */
OFFLOAD__INLINE offload__real OFFLOAD__R(quick_quotient)(offload__real x, offload__real y) {
#if OFFLOAD__IS_FLOAT
    float inverse = offload__reciprocalf(y), quotient = x * inverse;
    return __builtin_fmaf(__builtin_fmaf(-quotient, y, x), inverse, quotient);
#else
    return x / y;
#endif
}
