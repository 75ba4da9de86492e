/* Exponentials, logarithms, powers and the hyperbolic functions. Included once for each type: see ../own.h. */

/* Writes e^x as 2^twos times one more than the result. */
OFFLOAD__INLINE offload__real OFFLOAD__R(exp_parts)(offload__pair x, int *twos) {
    offload__real rounded = OFFLOAD__FMA(x.high, OFFLOAD__LOG2_E, OFFLOAD__ROUNDER), whole = rounded - OFFLOAD__ROUNDER;
    *twos = (int)(OFFLOAD__R(bits_of)(rounded) - OFFLOAD__R(bits_of)(OFFLOAD__ROUNDER));
    offload__real high = OFFLOAD__FMA(whole, -OFFLOAD__LN2, x.high);
    offload__real low = OFFLOAD__FMA(whole, -OFFLOAD__LN2_REST, x.low), sum = high + low;
    return high + OFFLOAD__FMA(sum * sum, OFFLOAD__R(exp_polynomial)(sum), low);
}

/* e^x / 2^halvings, which overflows only if the result does. */
OFFLOAD__INLINE offload__real OFFLOAD__R(halved_exp)(offload__pair x, int halvings) {
    /* Beyond this, the result is zero or infinite. */
    offload__real limit = OFFLOAD__BY_TYPE(110, 760);
    if (OFFLOAD__ABS(x.high) > limit) x = (offload__pair){OFFLOAD__COPYSIGN(limit, x.high), 0};
    int twos;
    offload__real less_one = OFFLOAD__R(exp_parts)(x, &twos);
    return OFFLOAD__R(times_two_to)(1 + less_one, twos - halvings);
}

OFFLOAD__INLINE offload__real OFFLOAD__R(exp_of_pair)(offload__pair x) { return OFFLOAD__R(halved_exp)(x, 0); }

OFFLOAD__INLINE offload__real OFFLOAD__R(exp2_by_polynomial)(offload__real x) {
    return OFFLOAD__R(exp_of_pair)(OFFLOAD__R(pair_times)((offload__pair){OFFLOAD__LN2, OFFLOAD__LN2_REST}, x));
}

OFFLOAD__MATHS offload__real OFFLOAD__R(exp2)(offload__real x) {
#if OFFLOAD__IS_FLOAT && !defined(OFFLOAD__NO_ESTIMATES)
    bool subnormal = x < -126;
    float power = offload__estimate_exp2(subnormal ? x + 64 : x);
    return subnormal ? power * 0x1p-64f : power;
#else
    return OFFLOAD__R(exp2_by_polynomial)(x);
#endif
}

OFFLOAD__MATHS offload__real OFFLOAD__R(exp)(offload__real x) {
#if OFFLOAD__IS_FLOAT && !defined(OFFLOAD__NO_ESTIMATES)
    /* The low bits of rounded are the exponent field of half a power of two. What it cannot hold is left to exp2. */
    float offset = OFFLOAD__ROUNDER + (OFFLOAD__BIAS - 1), rounded = __builtin_fmaf(x, OFFLOAD__LOG2_E, offset);
    rounded = __builtin_fminf(__builtin_fmaxf(rounded, OFFLOAD__ROUNDER + 1), OFFLOAD__ROUNDER + 2 * OFFLOAD__BIAS);
    float rest = __builtin_fmaf(x, OFFLOAD__LOG2_E_REST, __builtin_fmaf(x, OFFLOAD__LOG2_E, offset - rounded));
    return 2 * offload__estimate_exp2(rest) * offload__from_bitsf(offload__bits_off(rounded) << OFFLOAD__DIGITS);
#elif OFFLOAD__IS_FLOAT
    /* As halved_exp, with fewer steps. The low bits of rounded are the sum of two powers' exponent fields. */
    x = x > 110 ? 110 : x;
    x = x < -110 ? -110 : x;
    float offset = OFFLOAD__ROUNDER + 2 * OFFLOAD__BIAS, rounded = __builtin_fmaf(x, OFFLOAD__LOG2_E, offset);
    float whole = rounded - offset;
    float rest = __builtin_fmaf(whole, -OFFLOAD__LN2_REST, __builtin_fmaf(whole, -OFFLOAD__LN2, x));
    float power = __builtin_fmaf(rest * rest, offload__exp_polynomialf(rest), rest);
    uint32_t fields = offload__bits_off(rounded), half = fields >> 1 << OFFLOAD__DIGITS;
    float first = offload__from_bitsf(half), second = offload__from_bitsf((fields << OFFLOAD__DIGITS) - half);
    return __builtin_fmaf(power, first, first) * second;
#else
    return offload__exp_of_pair((offload__pair){x, 0});
#endif
}

OFFLOAD__MATHS offload__real OFFLOAD__R(expm1)(offload__real x) {
    offload__real limit = OFFLOAD__BY_TYPE(89, 710);
    int twos;
    offload__real less_one = OFFLOAD__R(exp_parts)((offload__pair){x < -40 ? -40 : x > limit ? limit : x, 0}, &twos);
    /* Half of 2^twos is always in range. */
    offload__real power = OFFLOAD__R(two_to)(twos - 1);
    return x == 0 ? x : twos == 0 ? less_one : 2 * OFFLOAD__FMA(power, less_one, power - 0.5f);
}

OFFLOAD__MATHS offload__real OFFLOAD__R(sinh)(offload__real x) {
    if (OFFLOAD__ABS(x) < 1) return OFFLOAD__FMA(x * x * OFFLOAD__R(sinh_polynomial)(x * x), x, x);
    offload__real high = OFFLOAD__R(halved_exp)((offload__pair){OFFLOAD__ABS(x), 0}, 1);
    return OFFLOAD__COPYSIGN(OFFLOAD__FMA(-0.25f, OFFLOAD__R(reciprocal)(high), high), x);
}

OFFLOAD__MATHS offload__real OFFLOAD__R(cosh)(offload__real x) {
    offload__real high = OFFLOAD__R(halved_exp)((offload__pair){OFFLOAD__ABS(x), 0}, 1);
    return OFFLOAD__FMA(0.25f, OFFLOAD__R(reciprocal)(high), high);
}

OFFLOAD__MATHS offload__real OFFLOAD__R(tanh)(offload__real x) {
    offload__real magnitude = OFFLOAD__ABS(x),
                  power = OFFLOAD__BY_TYPE(offload__estimate_exp2(2 * OFFLOAD__LOG2_E * magnitude),
                                           offload__exp(2 * magnitude));
    return OFFLOAD__COPYSIGN(magnitude < 0.625f
                                 ? OFFLOAD__FMA(x * x * OFFLOAD__R(tanh_polynomial)(x * x), magnitude, magnitude)
                                 : OFFLOAD__FMA(-2, OFFLOAD__R(reciprocal)(power + 1), 1),
                             x);
}

/* Writes x as 2^twos times one more than the result, which is as near to zero as can be. */
OFFLOAD__INLINE offload__real OFFLOAD__R(log_parts)(offload__real x, int *twos) {
    return OFFLOAD__R(mantissa)(x, (offload__real)0.70710678118654752, twos) - 1;
}

/* ln(1 + x), for a result of log_parts. */
OFFLOAD__INLINE offload__real OFFLOAD__R(small_log1p)(offload__real x) {
#if OFFLOAD__IS_FLOAT
    return __builtin_fmaf(x * offload__log1p_polynomialf(x), x, x);
#else
    /* This is 2 atanh s, and 2 s = x - x s. */
    double s = x / (2 + x), square = s * s;
    return __builtin_fma(
        s, __builtin_fma(square, __builtin_fma(square, offload__atanh_polynomial(square), 2.0 / 3), -x), x);
#endif
}

/* Replaces a logarithm of x, in any base, where x is not ordinary and positive. */
OFFLOAD__INLINE offload__real OFFLOAD__R(checked_log)(offload__real x, offload__real value) {
    /* One comparison of integers finds all those cases. */
    if (OFFLOAD__R(bits_of)(x) - 1 >= OFFLOAD__R(bits_of)(__builtin_inff()) - 1) value = x * __builtin_inff();
    return x == 0 ? -__builtin_inff() : x < 0 ? __builtin_nanf("") : value;
}

OFFLOAD__MATHS offload__real OFFLOAD__R(log)(offload__real x) {
    int twos;
    offload__real rest = OFFLOAD__R(small_log1p)(OFFLOAD__R(log_parts)(x, &twos));
    return OFFLOAD__R(checked_log)(x, OFFLOAD__FMA(twos, OFFLOAD__LN2, rest));
}

OFFLOAD__MATHS offload__real OFFLOAD__R(log2)(offload__real x) {
    int twos;
    offload__real rest = OFFLOAD__R(small_log1p)(OFFLOAD__R(log_parts)(x, &twos));
    return OFFLOAD__R(checked_log)(x, OFFLOAD__FMA(rest, OFFLOAD__LOG2_E, twos));
}

OFFLOAD__MATHS offload__real OFFLOAD__R(log1p)(offload__real x) {
    int twos;
    offload__real rest = OFFLOAD__R(log_parts)(1 + x, &twos), power = OFFLOAD__R(two_to)(-twos);
    /* This restores the digits that 1 + x has lost, unless x is so large that they do not matter. */
    if (x < OFFLOAD__ALL_WHOLE) rest = OFFLOAD__FMA(x, power, power - 1);
    return x == 0 ? x : OFFLOAD__R(checked_log)(1 + x, OFFLOAD__FMA(twos, OFFLOAD__LN2, OFFLOAD__R(small_log1p)(rest)));
}

/* ln x with some ten more bits than the type has, for an ordinary and positive x. */
OFFLOAD__INLINE offload__pair OFFLOAD__R(log_as_pair)(offload__real x) {
    int twos;
    offload__real rest = OFFLOAD__R(log_parts)(x, &twos), inverse = OFFLOAD__R(reciprocal)(2 + rest);
    /* ln(1 + rest) = 2 atanh s, where s = rest / (2 + rest). */
    offload__pair s = {OFFLOAD__FMA(rest, inverse, 0), 0};
    s.low = OFFLOAD__FMA(-s.high, rest, OFFLOAD__FMA(-2, s.high, rest)) * inverse;
    offload__pair square = OFFLOAD__R(pair_product)(s, s);
    offload__pair factor = {(offload__real)(2.0 / 3), OFFLOAD__BY_TYPE(-0x1.555556p-26f, 0x1.5555555555555p-55)};
    factor.low = OFFLOAD__FMA(square.high, OFFLOAD__R(atanh_polynomial)(square.high), factor.low);
    offload__pair sum = OFFLOAD__R(pair_product)(OFFLOAD__R(pair_product)(square, s), OFFLOAD__R(pair_rounded)(factor));
    sum = OFFLOAD__R(pair_sum)((offload__pair){2 * s.high, 2 * s.low}, sum);
    return OFFLOAD__R(pair_sum)(OFFLOAD__R(pair_times)((offload__pair){OFFLOAD__LN2, OFFLOAD__LN2_REST}, twos), sum);
}

/* The extra bits make the logarithm of a power of ten a whole number. */
OFFLOAD__MATHS offload__real OFFLOAD__R(log10)(offload__real x) {
    offload__pair log10_e = {OFFLOAD__BY_TYPE(0x1.bcb7b2p-2f, 0x1.bcb7b1526e50ep-2),
                             OFFLOAD__BY_TYPE(-0x1.5b235ep-27f, 0x1.95355baaafad3p-57)};
    offload__pair product = OFFLOAD__R(pair_product)(OFFLOAD__R(log_as_pair)(x), log10_e);
    return OFFLOAD__R(checked_log)(x, product.high + product.low);
}

OFFLOAD__MATHS offload__real OFFLOAD__R(pow)(offload__real x, offload__real y) {
    offload__real magnitude = OFFLOAD__ABS(x);
#if OFFLOAD__IS_FLOAT && defined(OFFLOAD__INLINED_MATHS)
    /* On a CPU a double is cheaper than a pair. */
    float power = (float)offload__exp(y * offload__log(magnitude));
#else
    offload__real power = OFFLOAD__R(exp_of_pair)(OFFLOAD__R(pair_times)(OFFLOAD__R(log_as_pair)(magnitude), y));
#endif
    /* With && and ||, gcc would merge these choices into one of many paths, which it cannot vectorise. */
    bool whole = OFFLOAD__TRUNC(y) == y, odd = whole & (OFFLOAD__TRUNC(y / 2) != y / 2);
    if ((x < 0) & !whole) power = __builtin_nanf("");
    if ((x == 0) | (magnitude == __builtin_inff())) power = (x == 0) == (y < 0) ? __builtin_inff() : 0;
    if ((x != x) | (y != y)) power = x + y;
    if ((y == 0) | (x == 1) | ((x == -1) & whole)) power = 1;
    return odd ? OFFLOAD__COPYSIGN(power, x) : power;
}

/* Where x is huge, both inverses are ln 2x, and x^2 could overflow. */
OFFLOAD__MATHS offload__real OFFLOAD__R(asinh)(offload__real x) {
    offload__real magnitude = OFFLOAD__ABS(x), root = OFFLOAD__R(quick_sqrt)(OFFLOAD__FMA(x, x, 1));
    bool huge = magnitude > 0x1p60f;
    offload__real value = OFFLOAD__R(log1p)(
        huge ? magnitude : OFFLOAD__FMA(magnitude, OFFLOAD__R(quick_quotient)(magnitude, 1 + root), magnitude));
    return OFFLOAD__COPYSIGN(huge ? value + OFFLOAD__LN2 : value, x);
}

OFFLOAD__MATHS offload__real OFFLOAD__R(acosh)(offload__real x) {
    offload__real less_one = OFFLOAD__R(kept)(x - 1), root = OFFLOAD__R(quick_sqrt)(OFFLOAD__FMA(x, x, -1));
    bool huge = x > 0x1p60f;
    offload__real value = OFFLOAD__R(log1p)(huge ? x : less_one + root);
    return x < 1 ? __builtin_nanf("") : huge ? value + OFFLOAD__LN2 : value;
}

OFFLOAD__MATHS offload__real OFFLOAD__R(atanh)(offload__real x) {
    offload__real magnitude = OFFLOAD__ABS(x),
                  value = OFFLOAD__R(log1p)(OFFLOAD__R(quick_quotient)(2 * magnitude, 1 - magnitude)) / 2;
    return OFFLOAD__COPYSIGN(magnitude < 1 ? value : magnitude == 1 ? __builtin_inff() : __builtin_nanf(""), x);
}
