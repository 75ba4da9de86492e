/* Loads a library anew, most often at the same address, while another thread finds out that the last one has gone. */
#include "../check.h"
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { ROUNDS = 300 };

static atomic_int begun, ended;

static void *look(void *unused) {
    for (int round = 1; round <= ROUNDS; round++) {
        while (begun < round) sched_yield();
        omp_target_is_present(&round, omp_get_initial_device());
        ended = round;
    }
    return unused;
}

int main(int argc, char **argv) {
    int stale = 0;
#pragma omp target enter data map(to : argc)
    pthread_t other;
    pthread_create(&other, NULL, look, NULL);
    for (int round = 1; round <= ROUNDS; round++) {
        void *library = dlopen(argv[1], RTLD_NOW);
        int (*set_factor)(int) = dlsym(library, "set_factor"), (*scale)(int) = dlsym(library, "scale");
        begun = round;
        for (volatile int delay = 0; delay < round % 100 * 300; delay++) continue;
        set_factor(7);
        stale += scale(1) != 7;
        while (ended < round) sched_yield();
        dlclose(library);
    }
    pthread_join(other, NULL);
    EXPECT(stale, 0);
}
