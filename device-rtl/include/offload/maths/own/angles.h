/* Takes the whole quarter turns out of a large angle. */
#ifndef OFFLOAD_MATHS_OWN_ANGLES_H
#define OFFLOAD_MATHS_OWN_ANGLES_H

/* An angle of some quarter turns, plus or minus fraction / 2^twos radians. */
struct offload__angle {
    uint64_t fraction;
    int twos, quarters;
    bool minus;
};

/* The 64 bits of 2 / pi that start at the place with the value 2^-place. */
OFFLOAD__INLINE uint64_t offload__bits_of_two_over_pi(int place) {
    static const uint64_t offload__two_over_pi[] = {
        0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
        0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
        0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
        0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
    unsigned index = (unsigned)(place + 63) / 64, shift = (unsigned)(place + 63) % 64;
    return offload__two_over_pi[index] << shift | offload__two_over_pi[index + 1] >> 1 >> (63 - shift);
}

OFFLOAD__INLINE uint64_t offload__high_product(uint64_t x, uint64_t y) { return (unsigned __int128)x * y >> 64; }

/*
 * Reduces the angle whole * 2^twos. Multiplied by 2 / pi, it is a number of quarter turns. The early bits of 2 / pi add
 * only full turns to that, and the late bits next to nothing, so a window of 128 bits does for a float and 192 for a
 * double. The product has two bits before the point.
 */
OFFLOAD__INLINE struct offload__angle offload__reduce_angle(uint64_t whole, int twos, bool is_float) {
    uint64_t middle = offload__bits_of_two_over_pi(twos + 63);
    uint64_t carried = is_float ? 0 : offload__high_product(whole, offload__bits_of_two_over_pi(twos + 127));
    uint64_t low = whole * middle + carried;
    uint64_t high =
        whole * offload__bits_of_two_over_pi(twos - 1) + offload__high_product(whole, middle) + (low < carried);
    struct offload__angle angle = {.minus = high >> 61 & 1};
    angle.quarters = (high >> 62) + angle.minus;
    high = high << 2 | low >> 62, low <<= 2;
    if (angle.minus) high = ~high, low = ~low;
    /* No double is so near to a quarter turn that high is zero. No float needs the bits of low. */
    int shift = __builtin_clzll(high);
    high = high << shift | (is_float ? 0 : low >> 1 >> (63 - shift));
    /* The factor is pi / 2, with one bit before the point. */
    angle.fraction = offload__high_product(high, 0xc90fdaa22168c235);
    angle.twos = 63 + shift;
    return angle;
}

/*
 * For the host: reduces any float with no table and no rare path, so that it vectorises. The factor is 2 / pi as a sum
 * of two doubles, less the early bits that would add only full turns to an angle of this size.
 */
OFFLOAD__INLINE float offload__reduce_in_doubles(double x, uint32_t *quarters) {
    double size = __builtin_fabs(x);
    double high = size < 0x1p50    ? 0x1.45f306dc9c883p-1
                  : size < 0x1p76  ? -0x1.1b1bbead603d9p-28
                  : size < 0x1p102 ? -0x1.5ac07b1505c16p-53
                                   : -0x1.505c1596447e5p-81;
    double low = size < 0x1p50    ? -0x1.6b01ec5417056p-55
                 : size < 0x1p76  ? 0x1.5f47d4d377037p-82
                 : size < 0x1p102 ? 0x1.a6ee06db14acdp-107
                                  : 0x1.b14acc9e21c82p-135;
    double whole = __builtin_rint(x * high);
    double rest = __builtin_fma(x, low, __builtin_fma(x, high, -whole)), more = __builtin_rint(rest);
    /* The constant moves a whole number to the lowest bits. */
    union {
        double value;
        uint64_t bits;
    } turns = {whole + more + 0x1.8p52};
    *quarters = (uint32_t)turns.bits;
    return (float)((rest - more) * 0x1.921fb54442d18p+0);
}

#endif
