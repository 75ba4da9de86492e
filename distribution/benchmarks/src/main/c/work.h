/* The compute-bound loop's body, which our kernel and its peer share. */
static inline float iterate(float x) {
    for (int step = 0; step < 64; step++) x = 3.7f * x * (1 - x);
    return x;
}
