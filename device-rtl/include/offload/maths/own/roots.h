/* Square and cube roots. Included once for each type: see ../own.h. */

/* A step of Newton's method towards the square root of x. */
OFFLOAD__INLINE offload__real OFFLOAD__R(better_root)(offload__real x, offload__real root, offload__real inverse) {
    return OFFLOAD__FMA(OFFLOAD__FMA(-root, root, x), inverse / 2, root);
}

OFFLOAD__INLINE offload__real OFFLOAD__R(sqrt_by_newton)(offload__real x) {
    if (!(x > 0 && x < __builtin_inff())) return x < 0 ? __builtin_nanf("") : x;
    int twos;
    x = OFFLOAD__R(mantissa)(x, 1, &twos);
    if (twos & 1) x *= 2;
    offload__real inverse = offload__estimate_rsqrt((float)x), root = OFFLOAD__R(better_root)(x, x * inverse, inverse);
    inverse = OFFLOAD__FMA(OFFLOAD__FMA(-root, inverse, 1), inverse, inverse);
    root = OFFLOAD__R(better_root)(x, root, inverse);
    /* The nearest number is this one or a neighbour. Their product shows on which side of the midpoint the root is. */
    offload__real above = OFFLOAD__R(from_bits)(OFFLOAD__R(bits_of)(root) + 1);
    offload__real below = OFFLOAD__R(from_bits)(OFFLOAD__R(bits_of)(root) - 1);
    root = OFFLOAD__FMA(-root, above, x) > 0 ? above : OFFLOAD__FMA(-root, below, x) > 0 ? root : below;
    return root * OFFLOAD__R(two_to)(twos >> 1);
}

OFFLOAD__INLINE offload__real OFFLOAD__R(sqrt)(offload__real x) {
#if defined(__AMDGPU__) && __clang_major__ < 18
    /* These versions make the built-in an estimate, which has only half of a double's digits. */
    return OFFLOAD__R(sqrt_by_newton)(x);
#else
    return OFFLOAD__BY_TYPE(__builtin_sqrtf, __builtin_sqrt)(x);
#endif
}

/* Shorter than sqrtf, and nearly as good, but not for infinity or a subnormal number. */
OFFLOAD__INLINE offload__real OFFLOAD__R(quick_sqrt)(offload__real x) {
#if OFFLOAD__IS_FLOAT
    float inverse = offload__estimate_rsqrt(x);
    return x == 0 ? x : offload__better_rootf(x, x * inverse, inverse);
#else
    return offload__sqrt(x);
#endif
}

OFFLOAD__MATHS offload__real OFFLOAD__R(rsqrt)(offload__real x) {
#if OFFLOAD__IS_FLOAT
    bool subnormal = __builtin_fabsf(x) < OFFLOAD__LEAST_NORMAL;
    float inverse = offload__estimate_rsqrt(subnormal ? x * 0x1p24f : x);
    return subnormal ? inverse * 0x1p12f : inverse;
#else
    return 1 / offload__sqrt(x);
#endif
}

OFFLOAD__MATHS offload__real OFFLOAD__R(hypot)(offload__real x, offload__real y) {
    /* Scaling keeps the squares in range. */
    offload__real sum = OFFLOAD__ABS(x) + OFFLOAD__ABS(y), limit = OFFLOAD__BY_TYPE(0x1p40f, 0x1p400);
    int twos = ((sum > limit) - (sum < 1 / limit)) * OFFLOAD__BY_TYPE(90, 600);
    offload__real run = x * OFFLOAD__R(two_to)(-twos), rise = y * OFFLOAD__R(two_to)(-twos);
    offload__real root = OFFLOAD__R(quick_sqrt)(OFFLOAD__FMA(run, run, rise * rise));
    bool infinite = (OFFLOAD__ABS(x) == __builtin_inff()) | (OFFLOAD__ABS(y) == __builtin_inff());
    return infinite ? __builtin_inff() : root * OFFLOAD__R(two_to)(twos);
}

OFFLOAD__MATHS offload__real OFFLOAD__R(cbrt)(offload__real x) {
    int twos;
    offload__real cube = OFFLOAD__R(mantissa)(OFFLOAD__ABS(x), 0.5f, &twos), third = (offload__real)(1.0 / 3);
    /* The offset makes the division round down. */
    int power = (unsigned)(twos + 1200) / 3 - 400;
    cube *= OFFLOAD__R(two_to)(twos - 3 * power);
    /* Newton's method needs no division for the inverse of the root. Its last step is on the root itself. */
    offload__real inverse = offload__cbrt_polynomialf((float)cube);
    for (int n = 0; n < OFFLOAD__BY_TYPE(1, 2); n++)
        inverse = OFFLOAD__FMA(OFFLOAD__FMA(-cube * inverse, inverse * inverse, 1), inverse * third, inverse);
    offload__real root = cube * (inverse * inverse);
    offload__pair square = OFFLOAD__R(exact_product)(root, root);
    offload__real rest = OFFLOAD__FMA(-square.low, root, OFFLOAD__FMA(-square.high, root, cube));
    root = OFFLOAD__FMA(rest, inverse * inverse * third, root) * OFFLOAD__R(two_to)(power);
    return OFFLOAD__R(is_ordinary)(x) ? OFFLOAD__COPYSIGN(root, x) : x;
}
