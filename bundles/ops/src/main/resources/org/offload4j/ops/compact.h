/* Keeps the elements whose flag is not zero, in their order. A flag has one byte or four. */

static inline int is_kept(__global const void *keep, int flag_bytes, long i) {
    return flag_bytes == 1 ? ((__global const uint8_t *)keep)[i] != 0 : ((__global const int *)keep)[i] != 0;
}

OFFLOAD_GRID_KERNEL(count_kept, long n, long tile, __global const void *keep, int flag_bytes, __global long *counts) {
    long count = 0;
    for (long i = TILE * tile + MEMBER, end = tile_end(n, tile); i < end; i += TEAM) {
        count += is_kept(keep, flag_bytes, i);
    }
    count = team_sum(count);
    if (MEMBER == 0) counts[TILE] = count;
}

OFFLOAD_GRID_KERNEL(compact, long n, long tile, __global const element *x, __global const void *keep, int flag_bytes,
                    __global const long *counts, __global element *out, __global long *count) {
    long written = 0;
    for (long i = MEMBER; i < TILE; i += TEAM) written += counts[i];
    written = team_sum(written);
    for (long start = TILE * tile, end = tile_end(n, tile); start < end; start += TEAM * RUN) {
        long first = start + MEMBER * RUN;
        int kept[RUN], own = 0;
        for (int i = 0; i < RUN; i++) own += kept[i] = first + i < end && is_kept(keep, flag_bytes, first + i);
        long at = written + team_scan(own) - own;
        written += team_sum(own);
        for (int i = 0; i < RUN; i++) {
            if (kept[i]) out[at++] = x[first + i];
        }
    }
    if (MEMBER == 0 && TILE == TILES - 1) *count = written;
}
