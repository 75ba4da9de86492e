/* A tile has 64 by 64 elements, of which each member keeps 4 by 4 in registers. Slices of a and b pass through shared
 * memory. */
#define SIDE 64
#define OWN 4
#define SPREAD (SIDE / OWN)
#define DEPTH 16

OFFLOAD_GRID_KERNEL(product, PRODUCT_PARAMETERS) {
    /* The extra column puts the elements of one column in different banks. */
    OFFLOAD_SHARED number left[DEPTH][SIDE + 1];
    OFFLOAD_SHARED number right[DEPTH][SIDE + 1];
    const long across = (n + tile_columns - 1) / tile_columns;
    const long top = TILE / across * tile_rows, side = TILE % across * tile_columns;
    const int x = MEMBER % SPREAD, y = MEMBER / SPREAD;
    number sums[OWN][OWN];
    for (int i = 0; i < OWN * OWN; i++) sums[i / OWN][i % OWN] = 0;
    for (long start = 0; start < k; start += DEPTH) {
        for (int at = MEMBER; at < DEPTH * SIDE; at += TEAM) {
            int depth = at % DEPTH, place = at / DEPTH;
            left[depth][place] = top + place < m && start + depth < k ? a[(top + place) * k + start + depth] : 0;
            if (b_across == 1) depth = at / SIDE, place = at % SIDE;
            right[depth][place] =
                side + place < n && start + depth < k ? b[(start + depth) * b_down + (side + place) * b_across] : 0;
        }
        offload_barrier();
#pragma unroll
        for (int depth = 0; depth < DEPTH; depth++) {
#pragma unroll
            for (int i = 0; i < OWN * OWN; i++) {
                sums[i / OWN][i % OWN] += left[depth][y + i / OWN * SPREAD] * right[depth][x + i % OWN * SPREAD];
            }
        }
        offload_barrier();
    }
#pragma unroll
    for (int i = 0; i < OWN * OWN; i++) {
        long row = top + y + i / OWN * SPREAD, column = side + x + i % OWN * SPREAD;
        if (row < m && column < n) c[row * n + column] = (element)sums[i / OWN][i % OWN];
    }
}
