/* What a device's own language or processor adds to offload.h, and what kernels must not do to the process. */
#include <offload.h>

struct sample {
    char tag;
    float weight;
    short counts[3];
    long total;
};

#define UNPACK(sample, out) \
    out[0] = (sample).tag, out[1] = (long)(sample).weight, out[2] = (sample).counts[2], out[3] = (sample).total

OFFLOAD_KERNEL(from_buffer, __global const struct sample *in, __global long *out) {
    OFFLOAD_FOR(i, 1) UNPACK(in[i], out);
}

/* NVRTC and nvcc are given a translation, in which only offload.h can declare a kernel. */
#if defined(__OPENCL_C_VERSION__)
#define NATIVE_KERNEL __kernel
#elif defined(__AMDGPU__)
#define NATIVE_KERNEL __attribute__((amdgpu_kernel, visibility("protected")))
#elif defined(__NVPTX__) && defined(__clang__)
#define NATIVE_KERNEL __attribute__((nvptx_kernel, visibility("default")))
#endif

#ifdef NATIVE_KERNEL
NATIVE_KERNEL void by_value(char before, struct sample in, __global long *out) {
    UNPACK(in, out);
    out[0] += before;
}
#endif

#ifdef __OPENCL_C_VERSION__
typedef int item;

__kernel void two_arrays(__local item *first, item add, __global item *values, __local item *second) {
    size_t id = get_local_id(0), opposite = get_local_size(0) - 1 - id;
    first[id] = values[id];
    second[id] = add;
    barrier(CLK_LOCAL_MEM_FENCE);
    values[id] = first[opposite] + second[opposite];
}
#endif

/* The table has to outlast the barrier, so a CPU keeps one for each work-item of the block. */
#define LOOK_UP(length)                                   \
    int table[length];                                    \
    int id = offload_global_id(0);                        \
    for (int i = 0; i < (length); i++) table[i] = i + id; \
    offload_barrier();                                    \
    values[id] = table[values[id]];

OFFLOAD_GRID_KERNEL(small_tables, __global int *values){LOOK_UP(100)}

#if !defined(__NVPTX__) && !defined(__AMDGPU__)
OFFLOAD_GRID_KERNEL(large_tables, __global int *values) {
    LOOK_UP(10000)
}
#endif

/* On the host, both loading and running this round upwards and flush to zero. */
#if defined(OFFLOAD_LAYERS_HOST_H) && defined(__x86_64__)
__attribute__((constructor)) static void change_mode(void) {
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0xc040);
}
#elif defined(OFFLOAD_LAYERS_HOST_H)
__attribute__((constructor)) static void change_mode(void) {
    __asm__ volatile("msr fpcr, %0" : : "r"(0x1400000L));
}
#else
#define change_mode()
#endif

OFFLOAD_KERNEL(careless, __global int *runs) {
    change_mode();
    OFFLOAD_FOR(i, 1) runs[i]++;
}
