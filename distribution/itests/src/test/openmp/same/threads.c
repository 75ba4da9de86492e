/* Deferred regions, and many host threads that share mappings. */
#include "../check.h"
#include <pthread.h>

enum { THREADS = 8, ROUNDS = 500, N = 256 };

static int shared[N];

/* Whichever thread maps the array first must have copied all of it before another one uses it. */
static void *work(void *result) {
    long total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int own[N];
        for (int i = 0; i < N; i++) own[i] = round;
#pragma omp target map(to : shared) map(own)
        for (int i = 0; i < N; i++) own[i] += shared[i];
        for (int i = 0; i < N; i++) total += own[i] - round;
    }
    *(long *)result = total;
    return NULL;
}

static void dependences(void) {
    int x = 1, before = 0;
#pragma omp target enter data map(to : x) nowait depend(out : x)
    for (int i = 0; i < 10; i++) {
#pragma omp target map(x) nowait depend(inout : x)
        x = 2 * x + i;
    }
#pragma omp task shared(x, before) depend(in : x)
    before = x;
#pragma omp target update from(x) nowait depend(inout : x)
#pragma omp target exit data map(release : x) nowait depend(inout : x)
#pragma omp taskwait
    EXPECT(before, 1);
    EXPECT(x, 2037);
    EXPECT(PRESENT(&x), 0);
}

static void dependent_copy(void) {
    int x = 1, copy = 0, host = omp_get_initial_device();
    omp_depend_t written;
#pragma omp depobj(written) depend(in : x)
#pragma omp target map(x) nowait depend(out : x)
    x = 2;
    EXPECT(omp_target_memcpy_async(&copy, &x, sizeof x, 0, 0, host, host, 1, &written), 0);
#pragma omp taskwait
    EXPECT(copy, 2);
#pragma omp depobj(written) destroy
}

/* Neither region can end unless the other runs at the same time. */
static void *meet(void *arrived) {
#pragma omp target is_device_ptr(arrived)
    {
        __atomic_add_fetch((int *)arrived, 1, __ATOMIC_SEQ_CST);
        while (__atomic_load_n((int *)arrived, __ATOMIC_SEQ_CST) < 2) continue;
    }
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    long totals[THREADS];
    for (int i = 0; i < N; i++) shared[i] = i;
    for (int i = 0; i < THREADS; i++) pthread_create(threads + i, NULL, work, totals + i);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        EXPECT(totals[i], ROUNDS * (N * (N - 1L) / 2));
    }
    EXPECT(PRESENT(shared), 0);
    dependences();
    dependent_copy();

    void *arrived = omp_target_memset(omp_target_alloc(sizeof(int), 0), 0, sizeof(int), 0);
    pthread_create(threads, NULL, meet, arrived);
    meet(arrived);
    pthread_join(threads[0], NULL);
}
