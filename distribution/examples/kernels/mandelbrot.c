/* Renders a part of the Mandelbrot set as ARGB pixels, with one work-item for each. */
#include <offload.h>

enum { MOST_STEPS = 200 };

/* A triangle wave between 64 and 254. */
static inline unsigned shade(int phase) { return 64 + 2 * (phase % 190 < 95 ? phase % 190 : 190 - phase % 190); }

OFFLOAD_GRID_KERNEL(mandelbrot, float centre_re, float centre_im, float span, __global unsigned *pixels) {
    long x = offload_global_id(0), y = offload_global_id(1);
    long width = offload_grid_size(0), height = offload_grid_size(1);
    float c_re = centre_re + (x - width / 2) * span / width, c_im = centre_im + (y - height / 2) * span / width;
    float re = 0, im = 0;
    int steps = 0;
    for (; steps < MOST_STEPS && re * re + im * im < 4; steps++) {
        float next = re * re - im * im + c_re;
        im = 2 * re * im + c_im;
        re = next;
    }
    unsigned colour = shade(11 * steps) << 16 | shade(11 * steps + 40) << 8 | shade(11 * steps + 80);
    pixels[y * width + x] = 0xff000000 | (steps == MOST_STEPS ? 0x202840 : colour);
}
