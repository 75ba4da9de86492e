/* clang-22 -O2 -shared -fPIC -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu pi.c -o libpi.so */

double integrate_pi(long steps) {
    double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (long i = 0; i < steps; i++) {
        double x = (i + 0.5) / steps;
        sum += 4 / (1 + x * x);
    }
    return sum / steps;
}
