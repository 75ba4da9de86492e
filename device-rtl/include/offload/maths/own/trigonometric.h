/* The trigonometric functions and their inverses. Included once for each type: see ../own.h. */

/* Writes x as some quarter turns plus the result, which is within about an eighth of a turn from zero. */
OFFLOAD__INLINE offload__real OFFLOAD__R(small_angle)(offload__real x, uint32_t *quarters) {
#if OFFLOAD__IS_FLOAT && defined(OFFLOAD__INLINED_MATHS)
    return offload__reduce_in_doubles(x, quarters);
#else
    offload__real rounded = OFFLOAD__FMA(x, (offload__real)0.63661977236758134, OFFLOAD__ROUNDER);
    offload__real turns = rounded - OFFLOAD__ROUNDER, rest = OFFLOAD__FMA(turns, -OFFLOAD__HALF_PI, x);
    rest = OFFLOAD__FMA(turns, -OFFLOAD__HALF_PI_LAST, OFFLOAD__FMA(turns, -OFFLOAD__HALF_PI_REST, rest));
    *quarters = (uint32_t)OFFLOAD__R(bits_of)(rounded);
    if (__builtin_expect(OFFLOAD__ABS(x) > OFFLOAD__BY_TYPE(0x1p16f, 0x1p30) && !__builtin_isinf(x), 0)) {
        offload__unsigned bits = OFFLOAD__R(bits_of)(OFFLOAD__ABS(x)), one = (offload__unsigned)1 << OFFLOAD__DIGITS;
        int twos = (int)(bits / one) - OFFLOAD__BIAS - OFFLOAD__DIGITS;
        struct offload__angle angle = offload__reduce_angle(bits % one + one, twos, OFFLOAD__IS_FLOAT);
        rest = angle.fraction * OFFLOAD__R(two_to)(-angle.twos);
        if (angle.minus != (x < 0)) rest = -rest;
        *quarters = x < 0 ? -angle.quarters : angle.quarters;
    }
    return rest;
#endif
}

/* The sine of x plus some quarter turns. */
OFFLOAD__INLINE offload__real OFFLOAD__R(turned_sin)(offload__real x, int turns) {
    uint32_t quarters;
    offload__real rest = OFFLOAD__R(small_angle)(x, &quarters), square = rest * rest;
    quarters += turns;
    offload__real value = quarters & 1 ? OFFLOAD__FMA(square, OFFLOAD__R(cos_polynomial)(square), 1)
                                       : OFFLOAD__FMA(square * rest, OFFLOAD__R(sin_polynomial)(square), rest);
    return quarters & 2 ? -value : value;
}

OFFLOAD__MATHS offload__real OFFLOAD__R(sin)(offload__real x) {
    offload__real value = OFFLOAD__R(turned_sin)(x, 0);
    return x == 0 ? x : value;
}

OFFLOAD__MATHS offload__real OFFLOAD__R(cos)(offload__real x) { return OFFLOAD__R(turned_sin)(x, 1); }

OFFLOAD__MATHS offload__real OFFLOAD__R(tan)(offload__real x) {
    uint32_t quarters;
    offload__real rest = OFFLOAD__R(small_angle)(x, &quarters), square = rest * rest;
    offload__real value = OFFLOAD__FMA(square * rest, OFFLOAD__R(tan_polynomial)(square), rest);
    return x == 0 ? x : quarters & 1 ? OFFLOAD__R(quick_quotient)(-1, value) : value;
}

/* Some quarter turns less an angle. */
OFFLOAD__INLINE offload__real OFFLOAD__R(quarters_less)(int quarters, offload__real angle) {
    return quarters * OFFLOAD__HALF_PI - (angle - quarters * OFFLOAD__HALF_PI_REST);
}

/* asin |x| up to 1/2. Above that it is half of acos |x|, which keeps its digits as |x| nears 1. */
OFFLOAD__INLINE offload__real OFFLOAD__R(small_asin)(offload__real x) {
    bool steep = OFFLOAD__ABS(x) > 0.5f;
    offload__real square = steep ? OFFLOAD__FMA(OFFLOAD__ABS(x), -0.5f, 0.5f) : x * x;
    offload__real root = steep ? OFFLOAD__R(quick_sqrt)(square) : OFFLOAD__ABS(x);
    return OFFLOAD__FMA(square * OFFLOAD__R(asin_polynomial)(square), root, root);
}

OFFLOAD__MATHS offload__real OFFLOAD__R(asin)(offload__real x) {
    offload__real angle = OFFLOAD__R(small_asin)(x);
    return OFFLOAD__COPYSIGN(
        OFFLOAD__ABS(x) > 0.5f ? OFFLOAD__FMA(-2, angle, OFFLOAD__HALF_PI) + OFFLOAD__HALF_PI_REST : angle, x);
}

OFFLOAD__MATHS offload__real OFFLOAD__R(acos)(offload__real x) {
    offload__real angle = OFFLOAD__R(small_asin)(x);
    return x > 0.5f    ? 2 * angle
           : x < -0.5f ? OFFLOAD__R(quarters_less)(2, 2 * angle)
                       : OFFLOAD__R(quarters_less)(1, OFFLOAD__COPYSIGN(angle, x));
}

/* atan x for x from 0 to 1, or if steep, atan(1 / x). */
OFFLOAD__INLINE offload__real OFFLOAD__R(small_atan)(offload__real x, bool steep) {
    offload__real angle = OFFLOAD__FMA(x * x * OFFLOAD__R(atan_polynomial)(x * x), x, x);
    return steep ? OFFLOAD__R(quarters_less)(1, angle) : angle;
}

OFFLOAD__MATHS offload__real OFFLOAD__R(atan)(offload__real x) {
    offload__real magnitude = OFFLOAD__ABS(x);
    return OFFLOAD__COPYSIGN(
        OFFLOAD__R(small_atan)(magnitude > 1 ? OFFLOAD__R(reciprocal)(magnitude) : magnitude, magnitude > 1), x);
}

OFFLOAD__MATHS offload__real OFFLOAD__R(atan2)(offload__real y, offload__real x) {
    offload__real rise = OFFLOAD__ABS(y), run = OFFLOAD__ABS(x);
    bool steep = rise > run;
    offload__real slope = (steep ? run : rise) / (steep ? rise : run);
    /* Two zeros or two infinities have no quotient. */
    offload__real angle = OFFLOAD__R(small_atan)(rise != run ? slope : rise == 0 ? 0 : 1, steep);
    return OFFLOAD__COPYSIGN(OFFLOAD__COPYSIGN(1, x) < 0 ? OFFLOAD__R(quarters_less)(2, angle) : angle, y);
}
