// The benchmark's rows on the CUDA driver API, with the inputs, sizes and timing of the Java side.
//
// Usage: peer LIBRARY ORDINAL PTX CUBIN ROW SIZE MILLISECONDS
// Prints "result NANOSECONDS NOTE", where the time is that of the median sample. A wrong result ends it with status 1.
#include "timing.h"
#include <cuda.h>
#include <dlfcn.h>
#include <math.h>
#include <string.h>

// These have the values of the Java constants of the same names.
const int LAUNCHES = 16, BLOCK = 256, BLOCKS_PER_UNIT = 8;
const long ALLOCATION_BYTES = 64, HEAP_BYTES = 128 << 20;
const float RATE = 0.02f, VOLATILITY = 0.3f;

static void *library;
static CUmodule module;
static CUstream stream;
static int multiprocessors;
static const char *image_kind = "PTX";

static void *find(const char *name) {
    void *function = dlsym(library, name);
    require(function, "the driver lacks ", name);
    return function;
}

static void check(CUresult status, const char *name) {
    if (status == CUDA_SUCCESS) return;
    fprintf(stderr, "%s failed with code %d\n", name, status);
    exit(1);
}

// cuda.h renames some functions, such as cuMemAlloc to cuMemAlloc_v2, so the name is quoted after its expansion.
#define QUOTE(name) #name
#define DRIVER(name)                                               \
    ([] {                                                          \
        static auto function = (decltype(&name))find(QUOTE(name)); \
        return function;                                           \
    }())
#define CALL(name, ...) check(DRIVER(name)(__VA_ARGS__), #name)

static void finish() { CALL(cuStreamSynchronize, stream); }

static CUdeviceptr allocate(size_t bytes) {
    CUdeviceptr address;
    CALL(cuMemAlloc, &address, bytes);
    return address;
}

static void clear(CUdeviceptr address, long words) { CALL(cuMemsetD32Async, address, 0, words, stream); }

static void copy_in(CUdeviceptr to, const void *from, long words) {
    CALL(cuMemcpyHtoDAsync, to, from, 4 * words, stream);
    finish();
}

static void copy_out(void *to, CUdeviceptr from, long words) {
    CALL(cuMemcpyDtoHAsync, to, from, 4 * words, stream);
    finish();
}

template <class Value> static CUdeviceptr upload(long n, Value value) {
    std::vector<float> values(n);
    for (long i = 0; i < n; i++) values[i] = value(i % PERIOD);
    CUdeviceptr address = allocate(4 * n);
    copy_in(address, values.data(), n);
    return address;
}

template <class Element> static std::vector<Element> download(CUdeviceptr address, long n) {
    std::vector<Element> values(n);
    copy_out(values.data(), address, n);
    return values;
}

static CUfunction kernel(const char *name) {
    CUfunction function;
    CALL(cuModuleGetFunction, &function, module, name);
    return function;
}

static void launch(CUfunction function, long blocks, int threads, void **arguments) {
    CALL(cuLaunchKernel, function, blocks, 1, 1, threads, 1, 1, 0, stream, arguments, nullptr);
}

static void launch_batch(CUfunction function, long blocks, void **arguments) {
    for (int i = 0; i < LAUNCHES; i++) launch(function, blocks, BLOCK, arguments);
    finish();
}

static long covering_blocks(long n) { return (n + BLOCK - 1) / BLOCK; }

// A CUDA programmer tunes the grid, so this tries the usual ones and returns the number of blocks of the fastest.
static long fastest_grid(CUfunction function, long n, void **arguments) {
    long best = 0, one_wave = (long)multiprocessors * BLOCKS_PER_UNIT;
    double best_time = INFINITY;
    for (long wanted : {one_wave, 4 * one_wave, covering_blocks(n)}) {
        long blocks = std::min(wanted, covering_blocks(n));
        double time = median([&] { launch_batch(function, blocks, arguments); }, measuring_nanos / 10, 1);
        if (time < best_time) best = blocks, best_time = time;
        if (blocks == covering_blocks(n)) break;
    }
    return best;
}

static void report(double nanos, long blocks = 0) {
    printf("result %.0f from %s", nanos, image_kind);
    if (blocks) printf(" in %ld blocks", blocks);
    printf("\n");
}

static void launches(long count, bool wait_for_each) {
    CUfunction saxpy = kernel("saxpy");
    long n = 1;
    float a = 1;
    CUdeviceptr x = upload(n, [](int) { return 1; }), y = upload(n, [](int) { return 0; });
    void *arguments[] = {&n, &a, &x, &y};
    auto sample = [&] {
        for (long i = 0; i < count; i++) {
            launch(saxpy, 1, 1, arguments);
            if (wait_for_each) finish();
        }
        if (!wait_for_each) finish();
    };
    double nanos = measure(sample);
    clear(y, n);
    sample();
    require(download<float>(y, n)[0] == count, "a launch was lost");
    report(nanos);
}

static void copies(long n, bool inwards, bool pinned) {
    void *memory = nullptr;
    if (pinned) CALL(cuMemAllocHost, &memory, 4 * n);
    int *host = (int *)(pinned ? memory : malloc(4 * n));
    require(host, "the host is out of memory");
    for (long i = 0; i < n; i++) host[i] = i + 1;
    CUdeviceptr device = allocate(4 * n);
    copy_in(device, host, n);
    double nanos = measure([&] { inwards ? copy_in(device, host, n) : copy_out(host, device, n); });
    clear(device, n);
    copy_in(device, host, n);
    memset(host, 0, 4 * n);
    copy_out(host, device, n);
    for (long i = 0; i < n; i++) require(host[i] == i + 1, "a copy is wrong");
    report(nanos);
}

static void saxpy(long n) {
    CUfunction function = kernel("saxpy");
    float a = 2;
    CUdeviceptr x = upload(n, [](int i) { return i; }), y = upload(n, [](int) { return 0; });
    void *arguments[] = {&n, &a, &x, &y};
    long blocks = fastest_grid(function, n, arguments);
    double nanos = measure([&] { launch_batch(function, blocks, arguments); });
    clear(y, n);
    launch_batch(function, blocks, arguments);
    std::vector<float> sums = download<float>(y, n);
    for (long i = 0; i < n; i++) require(sums[i] == LAUNCHES * a * (i % PERIOD), "saxpy is wrong");
    report(nanos, blocks);
}

static float spot_of(int i) { return 5 + i % 26; }
static float strike_of(int i) { return 1 + i % 97; }
static float years_of(int i) { return 0.25f * (1 + i % 41); }

static void black_scholes(long n) {
    CUfunction function = kernel("black_scholes");
    float rate = RATE, volatility = VOLATILITY;
    CUdeviceptr spot = upload(n, spot_of), strike = upload(n, strike_of), years = upload(n, years_of);
    CUdeviceptr call = allocate(4 * n), put = allocate(4 * n);
    void *arguments[] = {&n, &rate, &volatility, &spot, &strike, &years, &call, &put};
    long blocks = fastest_grid(function, n, arguments);
    double nanos = measure([&] { launch_batch(function, blocks, arguments); });

    double exact_call[PERIOD], exact_put[PERIOD];
    for (int i = 0; i < PERIOD; i++) {
        double s = spot_of(i), t = years_of(i), discounted = strike_of(i) * exp(-rate * t),
               spread = volatility * sqrt(t);
        double d1 = log(s / discounted) / spread + spread / 2;
        exact_call[i] = (s * erfc(-d1 / M_SQRT2) - discounted * erfc((spread - d1) / M_SQRT2)) / 2;
        exact_put[i] = exact_call[i] - s + discounted;
    }
    std::vector<float> calls = download<float>(call, n), puts = download<float>(put, n);
    for (long i = 0; i < n; i++) {
        require(fabs(calls[i] - exact_call[i % PERIOD]) <= 1e-3 && fabs(puts[i] - exact_put[i % PERIOD]) <= 1e-3,
                "a price is wrong");
    }
    report(nanos, blocks);
}

static void reduce(long n) {
    CUfunction function = kernel("reduce");
    long blocks = std::min((long)multiprocessors * BLOCKS_PER_UNIT, covering_blocks(n));
    CUdeviceptr x = upload(n, [](int i) { return i % 4; }), partial_sums = allocate(4 * blocks);
    void *arguments[] = {&n, &x, &partial_sums};
    double nanos = measure([&] { launch_batch(function, blocks, arguments); });
    double difference = 0;
    for (float sum : download<float>(partial_sums, blocks)) difference += sum;
    for (long i = 0; i < n; i++) difference -= i % PERIOD % 4;
    require(difference == 0, "the sum is wrong");
    report(nanos, blocks);
}

static void device_malloc(long n) {
    CUfunction take = kernel("allocate"), give_back = kernel("release");
    long bytes = ALLOCATION_BYTES;
    CUdeviceptr blocks = allocate(8 * n), found = allocate(4 * n);
    void *take_arguments[] = {&n, &bytes, &blocks}, *give_back_arguments[] = {&n, &blocks, &found};
    double nanos = measure([&] {
        launch(take, covering_blocks(n), BLOCK, take_arguments);
        launch(give_back, covering_blocks(n), BLOCK, give_back_arguments);
        finish();
    });
    std::vector<int> indices = download<int>(found, n);
    for (long i = 0; i < n; i++) require(indices[i] == i, "a block is missing or was overwritten");
    report(nanos);
}

static CUresult load(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) return CUDA_ERROR_FILE_NOT_FOUND;
    std::vector<char> image;
    for (int byte; (byte = getc(file)) != EOF;) image.push_back(byte);
    image.push_back(0);
    fclose(file);
    return DRIVER(cuModuleLoadData)(&module, image.data());
}

static void open_device(const char *driver, int ordinal, bool with_heap) {
    library = dlopen(driver, RTLD_NOW);
    if (!library) require(false, dlerror());
    CUdevice device;
    CUcontext context;
    CALL(cuInit, 0);
    CALL(cuDeviceGet, &device, ordinal);
    CALL(cuDeviceGetAttribute, &multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
    CALL(cuDevicePrimaryCtxRetain, &context, device);
    CALL(cuCtxSetCurrent, context);
    // The driver refuses this once a module that calls malloc is in use.
    if (with_heap) CALL(cuCtxSetLimit, CU_LIMIT_MALLOC_HEAP_SIZE, HEAP_BYTES);
    CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
}

int main(int count, char **words) {
    require(count == 8, "usage: peer LIBRARY ORDINAL PTX CUBIN ROW SIZE MILLISECONDS");
    auto row_is = [&](const char *name) { return !strcmp(words[5], name); };
    long size = atol(words[6]);
    measuring_nanos = atol(words[7]) * 1e6;
    open_device(words[1], atoi(words[2]), row_is("malloc"));
    if (CUresult refusal = load(words[3])) {
        image_kind = "a cubin";
        if (load(words[4]) != CUDA_SUCCESS) check(refusal, "cuModuleLoadData");
    }

    if (row_is("launch"))
        launches(size, true);
    else if (row_is("pipelined"))
        launches(size, false);
    else if (row_is("pinned-in"))
        copies(size, true, true);
    else if (row_is("pinned-out"))
        copies(size, false, true);
    else if (row_is("array-in"))
        copies(size, true, false);
    else if (row_is("array-out"))
        copies(size, false, false);
    else if (row_is("saxpy"))
        saxpy(size);
    else if (row_is("black-scholes"))
        black_scholes(size);
    else if (row_is("reduce"))
        reduce(size);
    else if (row_is("malloc"))
        device_malloc(size);
    else
        require(false, "there is no row ", words[5]);
}
