// Lambdas, user-defined mappers and objects.
#include "../check.h"

struct Vector {
    int length;
    int *data;
};
#pragma omp declare mapper(Vector v) map(v, v.data[0 : v.length])
#pragma omp declare mapper(read_only : Vector v) map(to : v, v.data[0 : v.length])

struct Pair {
    Vector left, right;
};
#pragma omp declare mapper(Pair p) map(p.left, p.right)

// libomptarget 22 never unmaps a single structure that has a mapper, so each case has one of its own.
static void mappers() {
    static int a[2] = {1, 2}, b[3] = {3, 4, 5};
    static Vector v = {2, a}, w = v;
    static Pair kept = {{2, a}, {3, b}}, pair = kept;
#pragma omp target data map(v)
    {
        a[0] = 100;
#pragma omp target map(v)
        v.data[1] += v.data[0];
        EXPECT(a[1], 2);
#pragma omp target update from(v)
        EXPECT(a[0] + a[1], 4);
        EXPECT(v.data == a, 1);
    }
    EXPECT(PRESENT(a), 0);

#pragma omp target map(mapper(read_only), tofrom : w)
    w.data[0] = w.length = 77;
    EXPECT(a[0] + w.length, 3);

    static Vector several[2] = {{2, a}, {3, b}};
#pragma omp target enter data map(to : several[0 : 2])
    b[2] = 0;
#pragma omp target
    several[0].data[0] = several[1].data[2];
    EXPECT(a[0], 1);
#pragma omp target exit data map(from : several[0 : 2])
    EXPECT(a[0] + b[2], 10);
    EXPECT(PRESENT(b), 0);

#pragma omp target map(to : kept)
    kept.right.data[0] = -1;
    EXPECT(b[0], 3);
#pragma omp target map(pair)
    pair.right.data[0] = pair.left.data[0];
    EXPECT(b[0], 5);
    EXPECT(pair.right.data == b, 1);
}

template <typename Body> static void for_each(int count, Body body) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < count; i++) body(i);
}

static void lambdas() {
    int factor = 2, out[4] = {}, in[4] = {1, 2, 3, 4}, *pointer = in;
    auto scale = [&out, &factor, pointer](int i) { out[i] = factor * pointer[i]; };
#pragma omp target data map(to : factor, in) map(from : out)
    {
        factor = in[3] = 100;
        for_each(4, scale);
        EXPECT(out[3], 0);
    }
    EXPECT(out[3], 8);
    scale(3);
    EXPECT(out[3], 10000);
}

class Counter {
    int &step;
    int count = 0;

  public:
    explicit Counter(int &step) : step(step) {}

    int advance() {
#pragma omp target map(count) map(to : step)
        count += step++;
        return count;
    }
};

struct Constructed {
    int on_host;
    Constructed() : on_host(omp_is_initial_device()) {}
} constructed;
#pragma omp declare target to(constructed)

int main() {
    mappers();
    lambdas();
    int step = 3;
    Counter counter(step);
    EXPECT(counter.advance() + counter.advance(), 9);
    EXPECT(step, 3);
    EXPECT(on_device(&constructed.on_host), 0);
}
