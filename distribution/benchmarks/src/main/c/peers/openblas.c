/* OpenBLAS's product of two square matrices of floats, on as many threads as there are cores. Usage: openblas SIDE */
#include "measure.h"
#include <cblas.h>

static int n;
static float *a, *b, *c;

static void multiply(void) { cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n); }

int main(int argc, char **argv) {
    require(argc == 2, "usage: openblas SIDE");
    n = atoi(argv[1]);
    a = aligned_alloc(64, 3L * n * n * sizeof(float));
    require(a != NULL, "out of memory");
    b = a + n * n, c = b + n * n;
    for (int i = 0; i < 2 * n * n; i++) a[i] = 0.5f;
    measure(multiply);
    require(c[n * n - 1] == n * 0.25f, "the product is wrong");
}
