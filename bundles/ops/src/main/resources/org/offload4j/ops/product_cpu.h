/*
 * A slice of a is copied to where it stays in the second cache, and a strip of b to where it stays in the first. A
 * patch of c, some rows by two vectors, is then summed in registers.
 */
#if defined(__OPENCL_C_VERSION__)
#define VECTOR_BYTES 32
#elif defined(__AVX512F__)
#define VECTOR_BYTES 64
#define ROWS 8
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#elif defined(__SSE2__) || defined(__aarch64__)
#define VECTOR_BYTES 16
#endif

#ifndef ROWS
#define ROWS 6
#endif

#ifdef VECTOR_BYTES
typedef number vector __attribute__((vector_size(VECTOR_BYTES)));
#else
typedef number vector;
#endif

#define COLUMNS ((int)(2 * sizeof(vector) / sizeof(number)))
#define DEPTH ((int)(1024 / sizeof(number)))

/* The class Products makes no tile higher. It is a multiple of ROWS. */
#define MOST_ROWS 264

union strip_row {
    number numbers[COLUMNS];
    vector vectors[2];
};

static inline void multiply(int depth, const number *left, const union strip_row *right, union strip_row *patch) {
    const union strip_row zero = {{0}};
    vector sums[ROWS][2];
    for (int row = 0; row < ROWS; row++) sums[row][0] = sums[row][1] = zero.vectors[0];
    for (int i = 0; i < depth; i++) {
        for (int row = 0; row < ROWS; row++) {
            sums[row][0] += left[row * DEPTH + i] * right[i].vectors[0];
            sums[row][1] += left[row * DEPTH + i] * right[i].vectors[1];
        }
    }
    for (int row = 0; row < ROWS; row++) patch[row].vectors[0] = sums[row][0], patch[row].vectors[1] = sums[row][1];
}

static inline void copy_slice(int rows, int depth, __global const element *a, long k, number *left) {
    for (int row = 0; row < (rows + ROWS - 1) / ROWS * ROWS; row++) {
        for (int i = 0; i < depth; i++) left[row * DEPTH + i] = row < rows ? a[row * k + i] : 0;
    }
}

static inline void copy_strip(int depth, int columns, __global const element *b, long down, long across,
                              union strip_row *right) {
    for (int i = 0; i < depth; i++) {
        if (columns == COLUMNS && across == 1) {
            for (int j = 0; j < COLUMNS; j++) right[i].numbers[j] = b[i * down + j];
        } else {
            for (int j = 0; j < COLUMNS; j++) right[i].numbers[j] = j < columns ? b[i * down + j * across] : 0;
        }
    }
}

static inline void store_row(int columns, bool is_first, const union strip_row *sums, __global element *c) {
    for (int j = 0; j < columns; j++) c[j] = (element)(sums->numbers[j] + (is_first ? 0 : (number)c[j]));
}

OFFLOAD_GRID_KERNEL(product, PRODUCT_PARAMETERS) {
    number left[MOST_ROWS * DEPTH];
    union strip_row right[DEPTH], patch[ROWS];
    const long across = (n + tile_columns - 1) / tile_columns;
    const long top = TILE / across * tile_rows, side = TILE % across * tile_columns;
    const int rows = (int)lesser(tile_rows, m - top);
    for (long start = 0; start < k; start += DEPTH) {
        const int depth = (int)lesser(DEPTH, k - start);
        copy_slice(rows, depth, a + top * k + start, k, left);
        for (long column = side; column < lesser(n, side + tile_columns); column += COLUMNS) {
            const int columns = (int)lesser(COLUMNS, n - column);
            copy_strip(depth, columns, b + start * b_down + column * b_across, b_down, b_across, right);
            for (int row = 0; row < rows; row += ROWS) {
                multiply(depth, left + row * DEPTH, right, patch);
                for (int i = 0; i < ROWS && row + i < rows; i++) {
                    __global element *to = c + (top + row + i) * n + column;
                    if (columns == COLUMNS) {
                        store_row(COLUMNS, start == 0, patch + i, to);
                    } else {
                        store_row(columns, start == 0, patch + i, to);
                    }
                }
            }
        }
    }
}
