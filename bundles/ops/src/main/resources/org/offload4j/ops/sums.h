/* Sums, dot products and prefix sums. Each starts with a sum for each tile. */

/* A member keeps this many sums apart: they fill a CPU's vectors, and keep several of a GPU's loads in flight. */
#define LANES (ON_GPU ? 4 : 32)

static inline __attribute__((always_inline)) wide term(__global const element *x, __global const element *y, long i,
                                                       bool times_y) {
    return times_y ? (wide)x[i] * (wide)y[i] : (wide)x[i];
}

/* This member's share of the sum of n terms. */
static inline __attribute__((always_inline)) wide add_up(long n, __global const element *x, __global const element *y,
                                                         bool times_y, int members) {
    wide lanes[LANES];
    for (int lane = 0; lane < LANES; lane++) lanes[lane] = 0;
    long i = MEMBER;
    for (; i + (LANES - 1) * members < n; i += LANES * members) {
        for (int line = 0; line < LANES * (int)sizeof(element); line += 64) {
            prefetch_at(x + i, 2048 + line);
            if (times_y) prefetch_at(y + i, 2048 + line);
        }
        for (int lane = 0; lane < LANES; lane++) lanes[lane] += term(x, y, i + lane * members, times_y);
    }
    wide sum = 0, quarters[4];
    for (; i < n; i += members) sum += term(x, y, i, times_y);
    for (int lane = 0; lane < 4; lane++) quarters[lane] = lanes[lane];
    for (int at = 4; at < LANES; at += 4) {
        for (int lane = 0; lane < 4; lane++) quarters[lane] += lanes[at + lane];
    }
    return sum + ((quarters[0] + quarters[2]) + (quarters[1] + quarters[3]));
}

OFFLOAD_GRID_KERNEL(sum_tiles, long n, long tile, __global const element *x, __global wide *sums) {
    x += TILE * tile;
    wide sum = team_sum(add_up(tile_end(n, tile) - TILE * tile, x, x, false, TEAM));
    if (MEMBER == 0) sums[TILE] = sum;
}

OFFLOAD_GRID_KERNEL(dot_tiles, long n, long tile, __global const element *x, __global const element *y,
                    __global wide *sums) {
    wide sum = team_sum(add_up(tile_end(n, tile) - TILE * tile, x + TILE * tile, y + TILE * tile, true, TEAM));
    if (MEMBER == 0) sums[TILE] = sum;
}

static inline wide sums_before(long tiles, __global const wide *sums) {
    wide sum = 0;
    for (long i = MEMBER; i < tiles; i += TEAM) sum += sums[i];
    return sum;
}

/* For one team. */
OFFLOAD_GRID_KERNEL(total, long tiles, __global const wide *sums, bool as_element, __global void *result) {
    wide sum = team_sum(sums_before(tiles, sums));
    if (MEMBER == 0 && as_element) *(__global element *)result = (element)sum;
    if (MEMBER == 0 && !as_element) *(__global wide *)result = sum;
}

/* There are so few tiles that each team adds up those before its own, which saves a launch. */
OFFLOAD_GRID_KERNEL(prefix_sums, long n, long tile, bool exclusive, __global const element *x,
                    __global const wide *sums, __global element *out) {
    TEAM_SHARED wide ends[TEAM];
    wide carry = team_sum(sums_before(TILE, sums));
    for (long start = TILE * tile, end = tile_end(n, tile); start < end; start += TEAM * RUN) {
        long first = start + MEMBER * RUN;
        wide own[RUN + 1];
        own[0] = 0;
        for (int i = 0; i < RUN; i++) own[i + 1] = own[i] + (first + i < end ? (wide)x[first + i] : 0);
        ends[MEMBER] = team_scan(own[RUN]);
        team_barrier();
        wide before = MEMBER == 0 ? carry : carry + ends[(MEMBER + TEAM - 1) % TEAM];
        carry += ends[TEAM - 1];
        for (int i = 0; i < RUN; i++) {
            if (first + i < end) out[first + i] = (element)(before + (exclusive ? own[i] : own[i + 1]));
        }
    }
}

#if IS_REAL
OFFLOAD_KERNEL(axpby, long n, element a, __global const element *x, element b, __global element *y) {
    if (b == 0) {
        OFFLOAD_FOR(i, n) y[i] = a * x[i];
    } else {
        OFFLOAD_FOR(i, n) y[i] = a * x[i] + b * y[i];
    }
}
#endif
