/* The least or the greatest element and its index. The first kernel finds each tile's best, and the second searches one
 * tile. */

/* Greater is better. A NaN wins either way, as in Math.min and Math.max. */
static inline word merit_of(element x, bool greatest) {
    word bits = bits_of(x);
    return rank_of(bits) ^ (greatest || is_nan(bits) ? 0 : ALL_ONES);
}

OFFLOAD_GRID_KERNEL(best_of_tiles, long n, long tile, bool greatest, __global const element *x, __global word *merits) {
    word best = 0;
    for (long i = TILE * tile + MEMBER, end = tile_end(n, tile); i < end; i += TEAM) {
        word merit = merit_of(x[i], greatest);
        best = merit > best ? merit : best;
    }
    best = team_max(best);
    if (MEMBER == 0) merits[TILE] = best;
}

/* For one team. */
OFFLOAD_GRID_KERNEL(find_best, long n, long tile, bool greatest, __global const element *x, long tiles,
                    __global const word *merits, bool as_index, __global void *result) {
    word best = 0;
    for (long i = MEMBER; i < tiles; i += TEAM) best = merits[i] > best ? merits[i] : best;
    best = team_max(best);
    long chosen = tiles;
    for (long i = MEMBER; i < tiles; i += TEAM) chosen = lesser(chosen, merits[i] == best ? i : tiles);
    chosen = team_min(chosen);
    long at = NOWHERE;
    for (long i = chosen * tile + MEMBER, end = lesser(n, (chosen + 1) * tile); i < end; i += TEAM) {
        at = lesser(at, merit_of(x[i], greatest) == best ? i : NOWHERE);
    }
    at = team_min(at);
    if (MEMBER == 0 && as_index) *(__global long *)result = at == NOWHERE ? -1 : at;
    if (MEMBER == 0 && !as_index) {
        *(__global element *)result = at == NOWHERE ? element_of(greatest ? LEAST : GREATEST) : x[at];
    }
}
