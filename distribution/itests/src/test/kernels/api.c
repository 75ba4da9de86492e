#include <offload.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

OFFLOAD_GLOBAL int counter = 7;
OFFLOAD_GLOBAL const int constant = 9;

OFFLOAD_KERNEL(saxpy, long n, float a, const float *x, float *y) {
    OFFLOAD_FOR(i, n) y[i] += a * x[i];
}

/* Keeps its queue busy until the test sets the flag. */
OFFLOAD_KERNEL(hold, const volatile int *flag) {
    while (!*flag) usleep(200);
}

OFFLOAD_KERNEL(poke, long index, char value, char *bytes) {
    OFFLOAD_FOR(i, 1) bytes[index] = value;
}

OFFLOAD_GRID_KERNEL(nothing, void) {}

/* Costs one call of the kernel for each thread, so that a run is still short. */
static __thread long thread;
OFFLOAD_KERNEL(thread_id, long *id) { *id = thread ? thread : (thread = syscall(SYS_gettid)); }

/* Ends only when that many threads are inside it at once. */
OFFLOAD_KERNEL(meet, int threads, int *arrived) {
    __atomic_add_fetch(arrived, 1, __ATOMIC_SEQ_CST);
    while (__atomic_load_n(arrived, __ATOMIC_SEQ_CST) < threads) sched_yield();
}
