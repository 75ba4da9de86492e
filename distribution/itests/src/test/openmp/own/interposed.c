/* Two libraries define one variable, and the loader gives both the first one's. */
#include "../check.h"
#include <dlfcn.h>

int main(int argc, char **argv) {
#pragma omp target enter data map(to : argc)
    void *first = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL), *second = dlopen(argv[2], RTLD_NOW);
    int (*set_factor)(int) = dlsym(first, "set_factor"), (*scale)(int) = dlsym(first, "scale");
    set_factor(5);
    EXPECT(scale(1), 5);
    dlclose(second);
    set_factor(6);
    EXPECT(scale(1), 6);
}
