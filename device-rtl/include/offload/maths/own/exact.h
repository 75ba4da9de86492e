/* The functions that only take numbers apart, and so have no error. Included once for each type: see ../own.h. */

union OFFLOAD__R(number) {
    offload__real value;
    offload__unsigned bits;
};

OFFLOAD__INLINE offload__unsigned OFFLOAD__R(bits_of)(offload__real x) {
    return (union OFFLOAD__R(number)){.value = x}.bits;
}

OFFLOAD__INLINE offload__real OFFLOAD__R(from_bits)(offload__unsigned bits) {
    return (union OFFLOAD__R(number)){.bits = bits}.value;
}

/*
 * A value that is rounded here, and not regrouped with the sums or products around it. With fast math, gcc does that to
 * our functions too, but never across a fused operation. Clang has a pragma for it in offload.h.
 */
OFFLOAD__INLINE offload__real OFFLOAD__R(kept)(offload__real x) {
#if defined(__ASSOCIATIVE_MATH__) && !defined(__clang__)
    return OFFLOAD__FMA(x, 1, -0.0f);
#else
    return x;
#endif
}

/* The result must be a normal number. */
OFFLOAD__INLINE offload__real OFFLOAD__R(two_to)(int twos) {
    return OFFLOAD__R(from_bits)(((offload__unsigned)twos + OFFLOAD__BIAS) << OFFLOAD__DIGITS);
}

/* In two steps, since 2^twos itself may be out of range. */
OFFLOAD__INLINE offload__real OFFLOAD__R(times_two_to)(offload__real x, int twos) {
    return OFFLOAD__R(kept)(x * OFFLOAD__R(two_to)(twos >> 1)) * OFFLOAD__R(two_to)(twos - (twos >> 1));
}

/* False for zero, infinity and NaN, which most functions treat apart. */
OFFLOAD__INLINE bool OFFLOAD__R(is_ordinary)(offload__real x) {
    return OFFLOAD__ABS(x) > 0 && OFFLOAD__ABS(x) < __builtin_inff();
}

/* Writes an ordinary, positive x as 2^twos times the result, which is from least up to twice that. */
OFFLOAD__INLINE offload__real OFFLOAD__R(mantissa)(offload__real x, offload__real least, int *twos) {
    bool subnormal = x < OFFLOAD__LEAST_NORMAL;
    offload__unsigned bits = OFFLOAD__R(bits_of)(subnormal ? x * OFFLOAD__ALL_WHOLE : x);
    int power = (OFFLOAD__BY_TYPE(int32_t, int64_t))(bits - OFFLOAD__R(bits_of)(least)) >> OFFLOAD__DIGITS;
    *twos = subnormal ? power - OFFLOAD__DIGITS : power;
    return OFFLOAD__R(from_bits)(bits - ((offload__unsigned)power << OFFLOAD__DIGITS));
}

OFFLOAD__MATHS offload__real OFFLOAD__R(frexp)(offload__real x, int *twos) {
    *twos = 0;
    return OFFLOAD__R(is_ordinary)(x) ? OFFLOAD__COPYSIGN(OFFLOAD__R(mantissa)(OFFLOAD__ABS(x), 0.5f, twos), x) : x;
}

OFFLOAD__INLINE int OFFLOAD__R(clamp_twos)(int twos, int limit) {
    return twos < -limit ? -limit : twos > limit ? limit : twos;
}

OFFLOAD__MATHS offload__real OFFLOAD__R(ldexp)(offload__real x, int twos) {
    int power;
    x = OFFLOAD__R(frexp)(x, &power);
    power += OFFLOAD__R(clamp_twos)(twos, 4 * OFFLOAD__BIAS);
    return OFFLOAD__R(times_two_to)(x, OFFLOAD__R(clamp_twos)(power, 2 * OFFLOAD__BIAS - 4));
}

OFFLOAD__MATHS int OFFLOAD__R(ilogb)(offload__real x) {
    int twos;
    OFFLOAD__R(mantissa)(OFFLOAD__ABS(x), 1, &twos);
    return OFFLOAD__R(is_ordinary)(x) ? twos : __builtin_isinf(x) ? INT32_MAX : INT32_MIN;
}

OFFLOAD__MATHS offload__real OFFLOAD__R(logb)(offload__real x) {
    return OFFLOAD__R(is_ordinary)(x) ? OFFLOAD__R(ilogb)(x) : x == 0 ? -__builtin_inff() : OFFLOAD__ABS(x);
}

OFFLOAD__MATHS offload__real OFFLOAD__R(modf)(offload__real x, offload__real *whole) {
    *whole = OFFLOAD__TRUNC(x);
    return OFFLOAD__COPYSIGN(x == *whole ? 0 : x - *whole, x);
}

OFFLOAD__MATHS offload__real OFFLOAD__R(nextafter)(offload__real x, offload__real y) {
    if (!(x < y || x > y)) return x == y ? y : x + y;
    if (x == 0) return OFFLOAD__COPYSIGN(OFFLOAD__R(from_bits)(1), y);
    return OFFLOAD__R(from_bits)(OFFLOAD__R(bits_of)(x) + ((x < y) == (x > 0) ? 1 : -1));
}

OFFLOAD__MATHS offload__real OFFLOAD__R(fdim)(offload__real x, offload__real y) { return x <= y ? 0 : x - y; }

OFFLOAD__MATHS offload__real OFFLOAD__R(fmin)(offload__real x, offload__real y) {
    offload__real less = x < y ? x : y;
    return y != y ? x : less;
}

OFFLOAD__MATHS offload__real OFFLOAD__R(fmax)(offload__real x, offload__real y) {
    offload__real more = x > y ? x : y;
    return y != y ? x : more;
}

/* Within 1 ulp, if x and the result are not subnormal. */
OFFLOAD__INLINE offload__real OFFLOAD__R(reciprocal)(offload__real x) {
    return OFFLOAD__BY_TYPE(offload__estimate_reciprocal(x), 1 / x);
}

/* What is left of x after division by y, neither being negative. It also gives the quotient's low bits. */
OFFLOAD__MATHS offload__real OFFLOAD__R(long_division)(offload__real x, offload__real y, uint32_t *quotient) {
    *quotient = 0;
    if (!(x < __builtin_inff() && y > 0)) return __builtin_nanf("");
    if (x < y) return x;
    int twos, power;
    x = OFFLOAD__R(mantissa)(x, 0.5f, &twos);
    y = OFFLOAD__R(mantissa)(y, 0.5f, &power);
    offload__real inverse = OFFLOAD__R(reciprocal)(y);
    /* A digit of 20 bits is out by less than one, which leaves a remainder so small that it is exact. */
    do {
        int shift = twos - power < 20 ? twos - power : 20;
        x *= OFFLOAD__R(two_to)(shift);
        offload__real digit = OFFLOAD__RINT(x * inverse);
        x = OFFLOAD__FMA(-digit, y, x);
        *quotient = (*quotient << shift) + (int)digit;
        twos -= shift;
    } while (twos > power);
    *quotient -= x < 0;
    return OFFLOAD__R(times_two_to)(x < 0 ? x + y : x, power);
}

OFFLOAD__MATHS offload__real OFFLOAD__R(fmod)(offload__real x, offload__real y) {
    uint32_t quotient;
    return OFFLOAD__COPYSIGN(OFFLOAD__R(long_division)(OFFLOAD__ABS(x), OFFLOAD__ABS(y), &quotient), x);
}

OFFLOAD__MATHS offload__real OFFLOAD__R(remquo)(offload__real x, offload__real y, int *low_bits) {
    uint32_t quotient;
    offload__real rest = OFFLOAD__R(long_division)(OFFLOAD__ABS(x), OFFLOAD__ABS(y), &quotient);
    offload__real missing = OFFLOAD__ABS(y) - rest;
    if (rest > missing || (rest == missing && quotient & 1)) rest = -missing, quotient++;
    *low_bits = (x < 0) == (y < 0) ? (int)(quotient & 127) : -(int)(quotient & 127);
    return OFFLOAD__COPYSIGN(1, x) * rest;
}

OFFLOAD__MATHS offload__real OFFLOAD__R(remainder)(offload__real x, offload__real y) {
    int low_bits;
    return OFFLOAD__R(remquo)(x, y, &low_bits);
}
