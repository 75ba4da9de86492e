/* With unified shared memory only `close` makes a copy. */
#include "../check.h"

#pragma omp requires unified_shared_memory

int global = 1;
#pragma omp declare target to(global)

int main(void) {
    int shared = 1, copied = 1;
    global = 2;
#pragma omp target map(to : shared) map(close, to : copied)
    shared = copied = ++global;
    EXPECT(shared, 3);
    EXPECT(copied, 1);
    EXPECT(global, 3);
}
