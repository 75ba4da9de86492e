/*
 * Work.forEach and Work.sum, and the range checks that stand before a loop.
 *
 * A work-item takes its share of a loop in strips of neighbouring indices: long ones on a CPU, and single ones on a
 * GPU. The translator writes a strip's loop twice. If all the indices that it can foresee are in range, the copy
 * without those checks runs, which vectorises. Otherwise the other runs, and throws at the very index that Java would.
 */
#ifndef OFFLOAD_JAVA_LOOPS_H
#define OFFLOAD_JAVA_LOOPS_H

#if defined(OFFLOAD__OWN_LOOPS) || defined(OFFLOAD__SLICED_LOOPS)
#define JAVA_LONGEST_STRIP (offload__for_step() == 1 ? 2048 : 1)
#define JAVA_MOST_LANES JAVA_LANES
#else
#define JAVA_LONGEST_STRIP 1
#define JAVA_MOST_LANES 1
#endif

/*
 * No run of a parallel loop's body may use what another writes. gcc takes this as leave to reorder the accesses within
 * one run too, so it stands only before a body whose one store is its last access.
 */
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__) && !defined(__NEC__) && \
    !defined(__OPENCL_C_VERSION__)
#define JAVA_INDEPENDENT _Pragma("GCC ivdep")
#else
#define JAVA_INDEPENDENT
#endif

/* Whether a strip is long enough to be computed in vectors. On a GPU this is never so, and that code is dropped. */
#if defined(__x86_64__) || defined(__aarch64__)
#define java_fills_vectors(first, end) (JAVA_LONGEST_STRIP > 1 && (end) - (first) >= 8)
#else
#define java_fills_vectors(first, end) 0
#endif

/* The indices from first up to but without end, in one row. The other two count through the work-item's share. */
struct java_strip {
    int row, first, end;
    long at, limit;
};

JAVA_INLINE struct java_strip java_share(long begin, long limit) {
    struct java_strip strip = {0, 0, 0, begin, limit};
    return strip;
}

JAVA_INLINE long java_area(int rows, int columns) { return rows > 0 && columns > 0 ? (long)rows * columns : 0; }

JAVA_INLINE bool java_next_strip(struct java_strip *strip, bool flat, int columns, int longest) {
    if (strip->at >= strip->limit) return false;
    strip->row = flat ? 0 : (int)(strip->at / columns);
    strip->first = (int)(strip->at - (long)strip->row * columns);
    long rest = java_min_long(columns - strip->first, strip->limit - strip->at);
    strip->end = strip->first + (longest == 1 ? 1 : (int)java_min_long(rest, longest));
    return true;
}

#define JAVA_FOR_SHARE(strip, count, flat, columns)                                                \
    for (struct java_strip strip = java_share(offload__for_begin(count), offload__for_end(count)); \
         java_next_strip(&strip, flat, columns, JAVA_LONGEST_STRIP);                               \
         strip.at += (strip.end - strip.first) * offload__for_step())
#define JAVA_FOR_STRIPS(strip, n) JAVA_FOR_SHARE(strip, (long)(n), true, n)
#define JAVA_FOR_STRIPS_2D(strip, rows, columns) JAVA_FOR_SHARE(strip, java_area(rows, columns), false, columns)

/* Whether the indices from low to high lie in an array. */
JAVA_INLINE bool java_within(long low, long high, int length) { return (low >= 0) & (high < length); }

/* The least and the greatest product of a stride and a counter. One that might overflow a sum is far out of range. */
JAVA_INLINE bool java_is_modest(long a, long b) {
    return java_min_long(a, b) > -(1L << 40) && java_max_long(a, b) < 1L << 40;
}

JAVA_INLINE long java_least(long stride, long first, long last) {
    return java_is_modest(stride * first, stride * last) ? java_min_long(stride * first, stride * last) : -(1L << 50);
}

JAVA_INLINE long java_greatest(long stride, long first, long last) {
    return java_is_modest(stride * first, stride * last) ? java_max_long(stride * first, stride * last) : 1L << 50;
}

/*
 * A sum has one order everywhere, which the API's class OrderedSum follows too. The indices are cut into tiles, and a
 * tile into rows of 32 lanes. Each lane of each tile is added up by itself: a CPU keeps a tile's lanes in vector
 * registers, and a GPU gives each to a work-item, so both read neighbouring indices together. A second launch adds
 * these partial sums in 256 groups, and a third adds the groups.
 */
#define JAVA_LANES 32
#define JAVA_MOST_TILES 2048
#define JAVA_GROUPS 256

JAVA_INLINE long java_tile_size(int n) {
    return JAVA_LANES *
           java_max_long(32, ((long)n + JAVA_LANES * JAVA_MOST_TILES - 1) / (JAVA_LANES * JAVA_MOST_TILES));
}

JAVA_INLINE int java_tiles(int n) { return n > 0 ? (int)((n + java_tile_size(n) - 1) / java_tile_size(n)) : 0; }

JAVA_INLINE struct java_strip java_terms(struct java_strip lanes, int n) {
    long start = lanes.row * java_tile_size(n);
    return java_share(start + lanes.first, java_min_long(start + java_tile_size(n), n));
}

/* Goes through the rows of a tile, with a strip for this work-item's lanes of each. */
#define JAVA_FOR_TERMS(strip, lanes, n)                  \
    for (struct java_strip strip = java_terms(lanes, n); \
         java_next_strip(&strip, true, n, JAVA_MOST_LANES == 1 ? 1 : lanes.end - lanes.first); strip.at += JAVA_LANES)

#define JAVA_CLEAR_LANES(sums) \
    for (int lane = 0; lane < JAVA_MOST_LANES; lane++) sums[lane] = 0

#define JAVA_KEEP_LANES(type, sums, lanes)                 \
    for (int lane = lanes.first; lane < lanes.end; lane++) \
    ((__global type *)offload__partials)[JAVA_GROUPS + lanes.row * JAVA_LANES + lane] = sums[lane - lanes.first]

#define JAVA_ADD_GROUPS(type, n)                                                                                \
    JAVA_FOR_STRIPS(groups, JAVA_GROUPS)                                                                        \
    for (int group = groups.first; group < groups.end; group++) {                                               \
        __global type *partials = (__global type *)offload__partials;                                           \
        type sum = 0;                                                                                           \
        for (int i = group; i < java_tiles(n) * JAVA_LANES; i += JAVA_GROUPS) sum += partials[JAVA_GROUPS + i]; \
        partials[group] = sum;                                                                                  \
    }

#define JAVA_ADD_TOTAL(type, result_type, result)                                                             \
    JAVA_FOR_STRIPS(only, 1) {                                                                                \
        type sum = 0;                                                                                         \
        for (int group = 0; group < JAVA_GROUPS; group++) sum += ((__global type *)offload__partials)[group]; \
        result[0] = (result_type)sum;                                                                         \
    }

#endif
