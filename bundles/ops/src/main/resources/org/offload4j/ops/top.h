/*
 * The k greatest of each row. A row's candidates are cut into shares, and a work-item keeps the best k of its share in
 * a heap of column numbers, with the worst on top. Those are the next round's candidates, until one share is left.
 */

/* A column of -1 fills a heap that has too few, and is worse than any other. */
static inline bool is_better(__global const element *row, long column, long other) {
    if (column < 0 || other < 0) return column > other;
    word rank = rank_of(bits_of(row[column])), other_rank = rank_of(bits_of(row[other]));
    return rank > other_rank || (rank == other_rank && column < other);
}

static inline void replace_worst(__global const element *row, __global long *heap, long size, long column) {
    long at = 0;
    for (long child = 1; child < size; at = child, child = 2 * child + 1) {
        if (child + 1 < size && is_better(row, heap[child], heap[child + 1])) child++;
        if (!is_better(row, column, heap[child])) break;
        heap[at] = heap[child];
    }
    heap[at] = column;
}

/* In the first round, every column is a candidate. */
OFFLOAD_KERNEL(keep_best, long rows, long columns, long k, __global const element *x, bool first_round, long count,
               __global const long *candidates, long shares, __global long *heaps) {
    const long share_size = (count + shares - 1) / shares;
    OFFLOAD_FOR(item, rows * shares) {
        const long row_number = item / shares, share = item % shares;
        __global const element *row = x + row_number * columns;
        __global long *heap = heaps + item * k;
        for (long i = 0; i < k; i++) heap[i] = -1;
        word worst = 0;
        /* Neighbouring work-items of a GPU read neighbouring elements. */
        const long first = ON_GPU ? share : share * share_size,
                   end = ON_GPU ? count : lesser(count, first + share_size);
        for (long i = first; i < end; i += ON_GPU ? shares : 1) {
            long column = first_round ? i : candidates[row_number * count + i];
            if (column >= 0 && rank_of(bits_of(row[column])) >= worst && is_better(row, column, heap[0])) {
                replace_worst(row, heap, k, column);
                worst = heap[0] < 0 ? 0 : rank_of(bits_of(row[heap[0]]));
            }
        }
    }
}

OFFLOAD_KERNEL(empty_heaps, long rows, long columns, long k, __global const element *x, __global long *heaps,
               __global element *values, int index_bytes, __global void *indices) {
    OFFLOAD_FOR(row_number, rows) {
        __global const element *row = x + row_number * columns;
        __global long *heap = heaps + row_number * k;
        for (long last = k - 1; last >= 0; last--) {
            const long at = row_number * k + last;
            values[at] = row[heap[0]];
            if (index_bytes == 4) ((__global int *)indices)[at] = (int)heap[0];
            if (index_bytes == 8) ((__global long *)indices)[at] = heap[0];
            replace_worst(row, heap, last, heap[last]);
        }
    }
}
