/*
 * One pass of a stable radix sort, by one byte of the keys' ranks. The first kernel counts each tile's digits. The
 * prefix sums of those counts, digit by digit, are the places from which the second kernel writes each tile's keys.
 */
#define DIGITS 256

static inline unsigned digit_of(word key, int shift) { return (unsigned)(rank_of(key) >> shift) % DIGITS; }

OFFLOAD_GRID_KERNEL(count_digits, long n, long tile, int shift, __global const element *keys, __global long *counts) {
    TEAM_SHARED unsigned seen[DIGITS];
    for (int digit = MEMBER; digit < DIGITS; digit += TEAM) seen[digit] = 0;
    team_barrier();
    for (long i = TILE * tile + MEMBER, end = tile_end(n, tile); i < end; i += TEAM) {
        team_count(&seen[digit_of(bits_of(keys[i]), shift)]);
    }
    team_barrier();
    for (int digit = MEMBER; digit < DIGITS; digit += TEAM) counts[digit * TILES + TILE] = seen[digit];
}

/* A value has 0, 4 or 8 bytes. The place is beyond the end only if something changes the keys during the sort. */
#define MOVE(from, to)                                                                                              \
    if (to < n) {                                                                                                   \
        sorted_keys[to] = keys[from];                                                                               \
        if (value_bytes == 4) ((__global uint32_t *)sorted_values)[to] = ((__global const uint32_t *)values)[from]; \
        if (value_bytes == 8) ((__global uint64_t *)sorted_values)[to] = ((__global const uint64_t *)values)[from]; \
    }

#define BATCH (TEAM * 8)

OFFLOAD_GRID_KERNEL(move_by_digit, long n, long tile, int shift, __global const long *places,
                    __global const element *keys, __global element *sorted_keys, int value_bytes,
                    __global const void *values, __global void *sorted_values) {
    TEAM_SHARED long next[DIGITS];
    const long end = tile_end(n, tile);
#if !ON_GPU
    for (int digit = 0; digit < DIGITS; digit++) next[digit] = places[digit * TILES + TILE];
    for (long from = TILE * tile; from < end; from++) {
        long to = next[digit_of(bits_of(keys[from]), shift)]++;
        /* A CPU does not foresee so many streams of stores by itself. */
        prefetch_at(sorted_keys + to, 64);
        MOVE(from, to)
    }
#else
    /* A batch is first put in order in shared memory, so that neighbours write together. An entry is a digit and an
     * index. */
    TEAM_SHARED unsigned entries[BATCH];
    next[MEMBER] = places[MEMBER * TILES + TILE];
    for (long start = TILE * tile; start < end; start += BATCH) {
        for (int at = MEMBER; at < BATCH; at += TEAM) {
            entries[at] = (start + at < end ? digit_of(bits_of(keys[start + at]), shift) : DIGITS - 1) << 16 | at;
        }
        team_barrier();
        /* Each round sorts by two bits. The counts of their four values travel in one word. */
        for (int bit = 16; bit < 24; bit += 2) {
            unsigned own[BATCH / TEAM];
            uint64_t counts = 0;
            for (int i = 0; i < BATCH / TEAM; i++) {
                own[i] = entries[MEMBER * (BATCH / TEAM) + i];
                counts += (uint64_t)1 << 16 * (own[i] >> bit & 3);
            }
            uint64_t firsts = team_scan(counts) - counts;
            firsts += team_sum(counts) * 0x0001000100010000UL;
            for (int i = 0; i < BATCH / TEAM; i++) {
                int field = 16 * (own[i] >> bit & 3);
                entries[firsts >> field & 0xffff] = own[i];
                firsts += (uint64_t)1 << field;
            }
            team_barrier();
        }
        /* While the batch is written, next holds the place that its first entry would have if it had this digit. */
        const int count = (int)lesser(BATCH, end - start);
        for (int at = MEMBER; at < count; at += TEAM) {
            if (at == 0 || entries[at - 1] >> 16 != entries[at] >> 16) next[entries[at] >> 16] -= at;
        }
        team_barrier();
        for (int at = MEMBER; at < count; at += TEAM) {
            long from = start + (entries[at] & 0xffff), to = next[entries[at] >> 16] + at;
            MOVE(from, to)
        }
        team_barrier();
        for (int at = MEMBER; at < count; at += TEAM) {
            if (at == count - 1 || entries[at + 1] >> 16 != entries[at] >> 16) next[entries[at] >> 16] += at + 1;
        }
        team_barrier();
    }
#endif
}
