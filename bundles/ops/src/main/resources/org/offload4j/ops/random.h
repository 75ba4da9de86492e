/*
 * Each number is a function of the seed and its index: Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel
 * random numbers: as easy as 1, 2, 3" (2011). The counter is the index and the distribution, and the key is the seed.
 */
struct draw {
    word first, second;
};

static inline struct draw philox(long seed, uint64_t index, uint32_t distribution) {
    uint32_t a = (uint32_t)index, b = (uint32_t)(index >> 32), c = distribution, d = 0;
    uint32_t key_low = (uint32_t)seed, key_high = (uint32_t)((uint64_t)seed >> 32);
    for (int i = 0; i < 10; i++) {
        uint64_t of_a = (uint64_t)a * 0xd2511f53u, of_c = (uint64_t)c * 0xcd9e8d57u;
        a = (uint32_t)(of_c >> 32) ^ b ^ key_low;
        b = (uint32_t)of_c;
        c = (uint32_t)(of_a >> 32) ^ d ^ key_high;
        d = (uint32_t)of_a;
        key_low += 0x9e3779b9u;
        key_high += 0xbb67ae85u;
    }
    struct draw draw = {(word)(((uint64_t)a << 32 | b) >> (64 - BITS)), (word)(((uint64_t)c << 32 | d) >> (64 - BITS))};
    return draw;
}

/* A real has as many random bits as its precision, and an integer has all of them. */
OFFLOAD_KERNEL(uniform, long n, long seed, long first, __global element *out) {
    OFFLOAD_FOR(i, n) {
        word bits = philox(seed, (uint64_t)first + i, 0).first;
#if IS_REAL
        out[i] = (element)(signed_word)(bits >> (BITS - FRACTION_BITS - 1)) * (element)(1.0 / (2L << FRACTION_BITS));
#else
        out[i] = element_of(bits);
#endif
    }
}

#if IS_REAL
/*
 * Devices differ in their logarithms, roots and even quotients, and in where they fuse a product and a sum. All agree
 * on fma. So these functions use only that, and add a product to nothing in another way.
 */
#if BITS == 32
#define FMA fmaf
#define NEWTON_STEPS 4
#define TERMS 7
#else
#define FMA fma
#define NEWTON_STEPS 5
#define TERMS 12
#endif
#define BIAS ((int)(GREATEST >> (FRACTION_BITS + 1)))

static __constant const element inverse_odds[] = {1.0,      1.0 / 3,  1.0 / 5,  1.0 / 7,  1.0 / 9,  1.0 / 11,
                                                  1.0 / 13, 1.0 / 15, 1.0 / 17, 1.0 / 19, 1.0 / 21, 1.0 / 23};
static __constant const element sine_steps[] = {1.0 / 6,   1.0 / 20,  1.0 / 42,  1.0 / 72,  1.0 / 110, 1.0 / 156,
                                                1.0 / 210, 1.0 / 272, 1.0 / 342, 1.0 / 420, 1.0 / 506, 1.0 / 600};

/* The logarithm of x / 2^BITS, through log m = 2 atanh((m - 1) / (m + 1)) for an m near 1. */
static inline element log_of_share(element x) {
    const word lowest = bits_of(0.75), shifted = bits_of(x) + (bits_of(1) - lowest);
    const element m = element_of((shifted & FRACTION) + lowest);
    element inverse = 0.5, series = 0;
    for (int i = 0; i < NEWTON_STEPS; i++) inverse = FMA(inverse, FMA(-(m + 1), inverse, 1), inverse);
    const element s = (m - 1) * inverse;
    for (int i = TERMS - 1; i >= 0; i--) series = FMA(series, s * s, inverse_odds[i]);
    return FMA((element)((int)(shifted >> FRACTION_BITS) - BIAS - BITS), (element)0.693147180559945309, 2 * s * series);
}

/* Newton's method for the inverse root, from a guess that halves the exponent. */
static inline element root_of(element x) {
    element inverse = element_of(((word)(3 * BIAS) << (FRACTION_BITS - 1)) - ((bits_of(x) & ~SIGN) >> 1));
    for (int i = 0; i < NEWTON_STEPS; i++) inverse *= FMA(x * inverse, (element)-0.5 * inverse, (element)1.5);
    return x * inverse;
}

/* Taylor's series, for an angle of at most a right one. */
static inline element sine_of(element x) {
    element series = 1;
    for (int i = TERMS - 1; i >= 0; i--) series = FMA(-x * x * sine_steps[i], series, 1);
    return x * series;
}

/* The transform of Box and Muller. */
OFFLOAD_KERNEL(normal, long n, long seed, long first, __global element *out) {
    OFFLOAD_FOR(i, n) {
        struct draw draw = philox(seed, (uint64_t)first + i, 1);
        element angle = (element)(signed_word)draw.second * (element)(1.57079632679489662 / SIGN);
        out[i] = root_of(-2 * log_of_share((element)(draw.first | 1))) * sine_of(angle);
    }
}
#endif
