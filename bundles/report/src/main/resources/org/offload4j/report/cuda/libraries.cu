// The rows of the class Operations, with CUB and cuBLAS. These need CUDA's runtime, which peer.cpp does without.
//
// Usage: libraries ORDINAL ROW SIZE MILLISECONDS
// Prints a result as peer.cpp does. Its time is 0 if cuBLAS is not installed.
#include "timing.h"
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <dlfcn.h>
#include <math.h>
#include <random>
#include <string.h>

static void check(cudaError_t status) { require(status == cudaSuccess, cudaGetErrorString(status)); }

template <class Element> static Element *upload(const std::vector<Element> &values) {
    Element *address;
    check(cudaMalloc(&address, values.size() * sizeof(Element)));
    check(cudaMemcpy(address, values.data(), values.size() * sizeof(Element), cudaMemcpyHostToDevice));
    return address;
}

template <class Element> static std::vector<Element> download(const Element *address, long n) {
    std::vector<Element> values(n);
    check(cudaMemcpy(values.data(), address, n * sizeof(Element), cudaMemcpyDeviceToHost));
    return values;
}

// Without scratch memory, a call of CUB only says how much it needs.
template <class Call> static double measure_cub(Call call) {
    void *scratch = nullptr;
    size_t bytes = 0;
    check(call(scratch, bytes));
    check(cudaMalloc(&scratch, bytes + 1));
    return measure([&] {
        check(call(scratch, bytes));
        check(cudaDeviceSynchronize());
    });
}

static double sum(int n) {
    std::vector<float> values(n);
    double expected = 0;
    for (int i = 0; i < n; i++) expected += values[i] = i % PERIOD % 4;
    float *x = upload(values), *total = upload(std::vector<float>(1));
    double nanos =
        measure_cub([&](void *scratch, size_t &bytes) { return cub::DeviceReduce::Sum(scratch, bytes, x, total, n); });
    require(fabs(download(total, 1)[0] - expected) <= 1e-4 * expected, "the sum is wrong");
    return nanos;
}

static double prefix_sum(int n) {
    int *x = upload(std::vector<int>(n, 1)), *sums = upload(std::vector<int>(n));
    double nanos = measure_cub(
        [&](void *scratch, size_t &bytes) { return cub::DeviceScan::InclusiveSum(scratch, bytes, x, sums, n); });
    require(download(sums + n - 1, 1)[0] == n, "the prefix sums are wrong");
    return nanos;
}

static double sort(int n) {
    std::vector<int> values(n);
    std::generate(values.begin(), values.end(), std::mt19937());
    int *unsorted = upload(values);
    cub::DoubleBuffer<int> keys(upload(values), upload(values));
    double nanos = measure_cub([&](void *scratch, size_t &bytes) {
        check(cudaMemcpyAsync(keys.Current(), unsorted, n * sizeof(int), cudaMemcpyDeviceToDevice));
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, n);
    });
    values = download(keys.Current(), n);
    require(std::is_sorted(values.begin(), values.end()), "the keys are not sorted");
    return nanos;
}

// cuBLAS is a package of its own, so it is looked for only now. Its default mode does not use tensor cores for floats.
static double matmul(int elements) {
    void *library = nullptr, *handle;
    for (const char *name : {"libcublas.so", "libcublas.so.13", "libcublas.so.12"}) {
        if (!library) library = dlopen(name, RTLD_NOW);
    }
    if (!library) return 0;
    auto create = (int (*)(void **))dlsym(library, "cublasCreate_v2");
    auto sgemm = (int (*)(void *, int, int, int, int, int, const float *, const float *, int, const float *, int,
                          const float *, float *, int))dlsym(library, "cublasSgemm_v2");
    require(create && sgemm && create(&handle) == 0, "cuBLAS did not start");
    const int n = (int)sqrt(elements), as_stored = 0;
    const float one = 1, zero = 0;
    float *a = upload(std::vector<float>(n * n, 0.5f)), *b = upload(std::vector<float>(n * n, 4));
    float *c = upload(std::vector<float>(n * n));
    double nanos = measure([&] {
        require(sgemm(handle, as_stored, as_stored, n, n, n, &one, a, n, b, n, &zero, c, n) == 0, "cublasSgemm failed");
        check(cudaDeviceSynchronize());
    });
    require(download(c + n * n - 1, 1)[0] == 2.0f * n, "the product is wrong");
    return nanos;
}

int main(int count, char **words) {
    require(count == 5, "usage: libraries ORDINAL ROW SIZE MILLISECONDS");
    auto row_is = [&](const char *name) { return !strcmp(words[2], name); };
    int size = atoi(words[3]);
    measuring_nanos = atol(words[4]) * 1e6;
    check(cudaSetDevice(atoi(words[1])));
    if (row_is("ops-matmul")) {
        double nanos = matmul(size);
        printf("result %.0f %s\n", nanos, nanos > 0 ? "with cuBLAS" : "has no cuBLAS");
    } else {
        auto run = row_is("ops-sum")          ? sum
                   : row_is("ops-prefix-sum") ? prefix_sum
                   : row_is("ops-sort")       ? sort
                                              : nullptr;
        require(run, "there is no row ", words[2]);
        printf("result %.0f with CUB\n", run(size));
    }
}
