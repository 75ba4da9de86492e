/* Loads and unloads the two libraries that it is given, in each order. */
#include "../check.h"
#include <dlfcn.h>

static int call(void *library, const char *name, int argument) {
    return ((int (*)(int))dlsym(library, name))(argument);
}

int main(int argc, char **argv) {
    int own = 1;
#pragma omp target enter data map(to : own)
    own = argc;
    for (int first = 0; first < 2; first++) {
        void *libraries[] = {dlopen(argv[1], RTLD_NOW), dlopen(argv[2], RTLD_NOW)};
        EXPECT(call(libraries[0], "scale", 10), 20);
        EXPECT(call(libraries[1], "scale", 10), 30);
        call(libraries[0], "set_factor", 7);
        call(libraries[1], "set_factor", 7);
        dlclose(libraries[first]);
        EXPECT(call(libraries[!first], "scale", 10), 70);
        dlclose(libraries[!first]);
        EXPECT(on_device(&own), 1);
    }
}
