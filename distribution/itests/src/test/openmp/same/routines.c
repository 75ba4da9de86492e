/* The device routines, on four devices, of which OMP_DEFAULT_DEVICE names the third. */
#include "../check.h"

int per_device = 1;
#pragma omp declare target to(per_device)

static void devices(void) {
    EXPECT(omp_get_num_devices(), 4);
    EXPECT(omp_get_initial_device(), 4);
    EXPECT(omp_get_device_num(), 4);
    EXPECT(omp_get_default_device(), 2);
    int x = 1, on_host = 0;
#pragma omp target data map(x)
    EXPECT(omp_target_is_present(&x, 2) + 2 * omp_target_is_present(&x, 0), 1);
    for (int device = 0; device < 4; device++) {
#pragma omp target device(device)
        per_device += device;
    }
    for (int device = 0; device < 4; device++) {
#pragma omp target update from(per_device) device(device)
        EXPECT(per_device, 1 + device);
    }
#pragma omp target device(omp_get_initial_device()) map(from : on_host)
    on_host = omp_is_initial_device();
    EXPECT(on_host, 1);
}

static void copies(void) {
    enum { N = 200000 };
    static int from[N], to[N];
    int host = omp_get_initial_device();
    for (int i = 0; i < N; i++) from[i] = i;
    int *first = omp_target_alloc(sizeof from, 0), *second = omp_target_alloc(sizeof from, 1);
    int *third = omp_target_alloc(sizeof from, host);
    EXPECT(omp_target_alloc(0, 0) == NULL, 1);
    EXPECT(omp_target_memset(second, 1, sizeof from, 1) == second, 1);
    EXPECT(omp_target_memcpy(first, from, sizeof from, 0, 0, 0, host), 0);
    EXPECT(omp_target_memcpy(second, first, sizeof from - 8, 4, 8, 1, 0), 0);
    EXPECT(omp_target_memcpy(third, second, sizeof from, 0, 0, host, 1), 0);
    EXPECT(omp_target_memcpy(to, third, sizeof from, 0, 0, host, host), 0);
    EXPECT(to[0], 0x01010101);
    EXPECT(to[1], 2);
    EXPECT(to[N - 2], N - 1);
    EXPECT(to[N - 1], 0x01010101);
    omp_target_free(first, 0);
    omp_target_free(second, 1);
    omp_target_free(third, host);
    omp_target_free(NULL, 0);
}

static void rectangles(void) {
    int from[3][4][5], to[2][3][4] = {{{0}}}, host = omp_get_initial_device();
    for (int i = 0; i < 60; i++) from[i / 20][i / 5 % 4][i % 5] = i;
    size_t volume[] = {2, 2, 3}, none[] = {0, 0, 0};
    void *packed = omp_target_alloc(12 * sizeof(int), 0);
    EXPECT(omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, 0, host) >= 3, 1);
    EXPECT(omp_target_memcpy_rect(packed, from, sizeof(int), 3, volume, none, (size_t[]){1, 2, 1}, volume,
                                  (size_t[]){3, 4, 5}, 0, host),
           0);
    EXPECT(omp_target_memcpy_rect(to, packed, sizeof(int), 3, volume, (size_t[]){0, 1, 1}, none, (size_t[]){2, 3, 4},
                                  volume, host, 0),
           0);
    for (int i = 0; i < 24; i++) {
        int z = i / 12, y = i / 4 % 3, x = i % 4;
        EXPECT(to[z][y][x], y && x ? from[z + 1][y + 1][x] : 0);
    }
    omp_target_free(packed, 0);
}

static void associations(void) {
    int a[2] = {1, 2}, device = omp_get_default_device();
    char *block = omp_target_alloc(64, device);
    EXPECT(omp_target_associate_ptr(a, block, sizeof a, 16, device), 0);
    EXPECT(omp_target_associate_ptr(a, block, sizeof a, 16, device), 0);
    EXPECT(omp_target_associate_ptr(a, block, sizeof a, 32, device) != 0, 1);
    EXPECT((char *)omp_get_mapped_ptr(a + 1, device) - block, 20);
#pragma omp target update to(a)
    a[0] = 100;
#pragma omp target map(a)
    a[1] += a[0];
#pragma omp target exit data map(delete : a)
    EXPECT(a[1], 2);
    EXPECT(on_device(a + 1), 3);
    EXPECT(omp_target_disassociate_ptr(a, device), 0);
    EXPECT(omp_target_disassociate_ptr(a, device) != 0, 1);
    EXPECT(omp_get_mapped_ptr(a, device) == NULL, 1);
    EXPECT(omp_get_mapped_ptr(a, omp_get_initial_device()) == a, 1);
    omp_target_free(block, device);
}

int main(void) {
    devices();
    copies();
    rectangles();
    associations();
}
