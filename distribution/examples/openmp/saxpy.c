#include <omp.h>
#include <stdio.h>

int main(void) {
    float x[] = {1, 2, 3}, y[] = {10, 20, 30};
    int on_host = 1;
#pragma omp target teams distribute parallel for map(to : x) map(tofrom : y, on_host)
    for (int i = 0; i < 3; i++) {
        y[i] += 2 * x[i];
        if (i == 0) on_host = omp_is_initial_device();
    }
    printf("%g %g %g, on %s\n", y[0], y[1], y[2], on_host ? "the host" : "a device");
}
