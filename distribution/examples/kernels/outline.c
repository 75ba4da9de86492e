/* Draws dark outlines along a picture's edges, which a Sobel operator finds. Pixels are ARGB, row by row. */
#include <offload.h>

static inline int luma(unsigned pixel) {
    return (int)(77 * (pixel >> 16 & 255) + 150 * (pixel >> 8 & 255) + 29 * (pixel & 255)) >> 8;
}

static inline int magnitude(int value) { return value < 0 ? -value : value; }

static inline unsigned ink(__global const unsigned *above, __global const unsigned *row, __global const unsigned *below,
                           long left, long x, long right, int strength) {
    int across = luma(above[right]) + 2 * luma(row[right]) + luma(below[right]) - luma(above[left]) -
                 2 * luma(row[left]) - luma(below[left]);
    int down = luma(below[left]) + 2 * luma(below[x]) + luma(below[right]) - luma(above[left]) - 2 * luma(above[x]) -
               luma(above[right]);
    int edge = (magnitude(across) + magnitude(down)) * strength >> 3;
    unsigned keep = edge > 256 ? 0 : 256 - edge, pixel = row[x];
    return (pixel & 0xff000000) | ((pixel & 0xff00ff) * keep >> 8 & 0xff00ff) | ((pixel & 0xff00) * keep >> 8 & 0xff00);
}

OFFLOAD_KERNEL(outline, long width, long height, int strength, __global const unsigned *in,
               __global unsigned *restrict out) {
    OFFLOAD_FOR(y, height) {
        __global const unsigned *row = in + y * width;
        __global const unsigned *above = y > 0 ? row - width : row;
        __global const unsigned *below = y < height - 1 ? row + width : row;
        long last = width - 1;
        /* The two ends are done apart, so that the loop between them has no branch and vectorises. */
        out[y * width] = ink(above, row, below, 0, 0, last > 0 ? 1 : 0, strength);
        for (long x = 1; x < last; x++) out[y * width + x] = ink(above, row, below, x - 1, x, x + 1, strength);
        out[y * width + last] = ink(above, row, below, last > 0 ? last - 1 : 0, last, last, strength);
    }
}
