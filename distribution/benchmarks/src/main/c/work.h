/* The compute-bound loop's body, which our kernel and its peer share. */
static inline float iterate(float x) {
    for (int step = 0; step < 64; step++) x = 3.7f * x * (1 - x);
    return x;
}

/* Makes the compiler produce a value, and assume that any memory has changed. */
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")
