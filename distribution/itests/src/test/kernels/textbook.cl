/* Kernels in the style of OpenCL's tutorials and of the Rodinia benchmarks. They know nothing of offload.h. */
typedef float real;
typedef real scalar;
typedef unsigned int count_t;
typedef float4 real4;
typedef uchar4 pixel;
typedef enum { NEAREST = 1, FARTHEST = -1 } order;
typedef struct hidden hidden;

typedef struct {
    real latitude, longitude;
} place;

struct sheet {
    char tag;
    real conductivity;
    short columns;
    long cells;
};

/* A matrix product in square tiles, whose side is the block's. */
__kernel void multiply(const count_t n, const scalar factor, __global const real *a, __global const real *b,
                       __global real *c, __local real *a_tile, __local real *b_tile) {
    const int x = get_local_id(0), y = get_local_id(1), side = get_local_size(0);
    real sum = 0;
    for (count_t start = 0; start < n; start += side) {
        a_tile[y * side + x] = a[get_global_id(1) * n + start + x];
        b_tile[y * side + x] = b[(start + y) * n + get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < side; k++) sum += a_tile[y * side + k] * b_tile[k * side + x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[get_global_id(1) * n + get_global_id(0)] = factor * sum;
}

/* The cheapest way down a wall, in one block. The local arrays differ in type and size, and lie among the others. */
__kernel void descend(__local int *above, int rows, __local uchar *row, __global const uchar *wall, __local int *here,
                      __global int *cost) {
    const int x = get_local_id(0), last = get_local_size(0) - 1;
    here[x] = 0;
    for (int y = 0; y < rows; y++) {
        above[x] = here[x];
        row[last - x] = wall[y * (last + 1) + last - x];
        barrier(CLK_LOCAL_MEM_FENCE);
        here[x] = row[x] + min(above[x], min(above[max(x - 1, 0)], above[min(x + 1, last)]));
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    cost[x] = here[x];
}

__kernel void distances(__global const place *places, place from, order sign, __global real *squares) {
    place to = places[get_global_id(0)];
    real north = to.latitude - from.latitude, east = to.longitude - from.longitude;
    squares[get_global_id(0)] = (int)sign * (north * north + east * east);
}

/* One step of heat along the rows of a sheet. */
__kernel void conduct(struct sheet sheet, __global const real *before, __global real *after) {
    long i = get_global_id(0);
    if (i >= sheet.cells) return;
    real left = before[i % sheet.columns ? i - 1 : i], right = before[(i + 1) % sheet.columns ? i + 1 : i];
    after[i] = before[i] + sheet.conductivity * (left + right - 2 * before[i]) + sheet.tag;
}

__kernel void tint(__global pixel *image, pixel mask, real4 gain, float3 lift, int2 range) {
    int i = get_global_id(0);
    if (i >= range.x && i < range.y)
        image[i] = convert_uchar4_sat(convert_float4(image[i] & mask) * gain + (float4)(lift, 0));
}

/* Its name is also that of a built-in function. */
__kernel void step(__global hidden *anything) {}

typedef sampler_t lookup;
typedef struct {
    char bytes[70000];
} huge;

__kernel void takes_an_image(__read_only image2d_t picture) {}
__kernel void takes_a_sampler(lookup how) {}
__kernel void takes_too_much(huge all) {}
