/*
 * Math.exp and Math.log, within the 1 ulp that Java allows and that most devices' libraries do not keep. They have no
 * branch, call or table, so a loop around them vectorises.
 */
#ifndef OFFLOAD_JAVA_EXPONENTIAL_H
#define OFFLOAD_JAVA_EXPONENTIAL_H
#ifdef JAVA_HAS_DOUBLE

#if defined(__FMA__) || defined(__aarch64__) || defined(__NVPTX__) || defined(__AMDGPU__)
#define JAVA_MULTIPLY_ADD(a, b, c) fma(a, b, c)
#else
#define JAVA_MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif

/* ln 2 in two parts. The first is short enough that its product with any exponent is exact. */
#define JAVA_LN2_HIGH 0x1.62e42fefa0000p-1
#define JAVA_LN2_LOW 0x1.cf79abc9e3b3ap-40

/* Adding this rounds a small number to an integer, which then stands in the sum's lowest bits. */
#define JAVA_ROUNDER 0x1.8p52

JAVA_INLINE double java_two_to_the(double integer) {
    return java_double_of_bits((long)((uint64_t)java_bits_of_double(integer + (JAVA_ROUNDER + 1023)) << 52));
}

JAVA_INLINE double java_exp(double x) {
    x = x > 710 ? 710 : x;
    x = x < -746 ? -746 : x;
    double twos = JAVA_MULTIPLY_ADD(x, 0x1.71547652b82fep0, JAVA_ROUNDER) - JAVA_ROUNDER;
    double high = JAVA_MULTIPLY_ADD(twos, -JAVA_LN2_HIGH, x), low = twos * JAVA_LN2_LOW, r = high - low;
    /* Taylor's series from the third term on, with the even and the odd powers apart to halve the chain. */
    double square = r * r;
    double even = JAVA_MULTIPLY_ADD(square, 1.0 / 479001600, 1.0 / 3628800);
    double odd = JAVA_MULTIPLY_ADD(square, 1.0 / 6227020800, 1.0 / 39916800);
    even = JAVA_MULTIPLY_ADD(square, even, 1.0 / 40320);
    odd = JAVA_MULTIPLY_ADD(square, odd, 1.0 / 362880);
    even = JAVA_MULTIPLY_ADD(square, even, 1.0 / 720);
    odd = JAVA_MULTIPLY_ADD(square, odd, 1.0 / 5040);
    even = JAVA_MULTIPLY_ADD(square, even, 1.0 / 24);
    odd = JAVA_MULTIPLY_ADD(square, odd, 1.0 / 120);
    even = JAVA_MULTIPLY_ADD(square, even, 1.0 / 2);
    odd = JAVA_MULTIPLY_ADD(square, odd, 1.0 / 6);
    double tail = JAVA_MULTIPLY_ADD(square, JAVA_MULTIPLY_ADD(r, odd, even), -low);
    double head = 1 + high, lost = (1 - head) + high;
    /* Two factors, since one could not reach the subnormal numbers or infinity. */
    double first = JAVA_MULTIPLY_ADD(twos, 0.5, JAVA_ROUNDER) - JAVA_ROUNDER;
    return (head + (lost + tail)) * java_two_to_the(first) * java_two_to_the(twos - first);
}

JAVA_INLINE double java_log(double x) {
    bool subnormal = x < 0x1p-1022;
    uint64_t bits = (uint64_t)java_bits_of_double(x * (subnormal ? 0x1p54 : 1.0));
    /* x is 2^twos times 1 + f, which lies between the square roots of 1/2 and 2. */
    uint64_t root_of_half = 0x3fe6a09e667f3bcdUL, shifted = bits + (0x3ff0000000000000UL - root_of_half);
    double biased = java_double_of_bits((long)(0x4330000000000000UL | shifted >> 52));
    double twos = biased - (subnormal ? 0x1p52 + 1077 : 0x1p52 + 1023);
    double f = java_double_of_bits((long)((shifted & 0xfffffffffffffUL) + root_of_half)) - 1;
    /* log(1 + f) is 2 atanh(s). Its series is written as a small correction to f, which is exact. */
    double s = f / (2 + f), z = s * s, square = z * z;
    double even = JAVA_MULTIPLY_ADD(square, 2.0 / 19, 2.0 / 15);
    double odd = JAVA_MULTIPLY_ADD(square, 2.0 / 21, 2.0 / 17);
    even = JAVA_MULTIPLY_ADD(square, even, 2.0 / 11);
    odd = JAVA_MULTIPLY_ADD(square, odd, 2.0 / 13);
    even = JAVA_MULTIPLY_ADD(square, even, 2.0 / 7);
    odd = JAVA_MULTIPLY_ADD(square, odd, 2.0 / 9);
    even = JAVA_MULTIPLY_ADD(square, even, 2.0 / 3);
    odd = JAVA_MULTIPLY_ADD(square, odd, 2.0 / 5);
    double half_square = 0.5 * f * f, series = JAVA_MULTIPLY_ADD(z, JAVA_MULTIPLY_ADD(z, odd, even), half_square);
    double correction = half_square - JAVA_MULTIPLY_ADD(s, series, twos * JAVA_LN2_LOW);
    double result = JAVA_MULTIPLY_ADD(twos, JAVA_LN2_HIGH, f - correction);
    result = x < (double)INFINITY ? result : x;
    result = x == 0 ? -(double)INFINITY : result;
    return x < 0 ? (double)NAN : result;
}

#endif
#endif
