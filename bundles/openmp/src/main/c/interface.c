/* The functions that compiled programs call. */
#include "shim.h"
#include <stddef.h>

#define W(pointer) ((int64_t)(intptr_t)(pointer))
#define FORWARD(what, where, refused, ...) \
    forward(&(struct call){.operation = what, .site = W(where), .arguments = {__VA_ARGS__}}, refused)
#define ROUTINE(what, refused, ...) FORWARD(what, __builtin_return_address(0), refused, __VA_ARGS__)

static int64_t chosen(int64_t device) { return device == -1 ? default_device() : device; }

/* A region that failed counts as done, or else the caller would run it on the host's stale data. */
EXPORT int __tgt_target_kernel(void *site, int64_t device, int32_t teams, int32_t threads, void *key, void *arguments) {
    (void)teams, (void)threads;
    return FORWARD(KERNEL, site, 0, chosen(device), W(key), W(arguments));
}

/* A nowait form is called from a task of its own, and has four more arguments that say nothing. */
#define DATA_CONSTRUCT(name, operation)                                                                              \
    EXPORT void name(void *site, int64_t device, int32_t count, void *bases, void *begins, void *sizes, void *types, \
                     void *names, void *mappers) {                                                                   \
        FORWARD(operation, site, 0, chosen(device), count, W(bases), W(begins), W(sizes), W(types), W(names),        \
                W(mappers));                                                                                         \
    }

DATA_CONSTRUCT(__tgt_target_data_begin_mapper, DATA_BEGIN)
DATA_CONSTRUCT(__tgt_target_data_begin_nowait_mapper, DATA_BEGIN)
DATA_CONSTRUCT(__tgt_target_data_end_mapper, DATA_END)
DATA_CONSTRUCT(__tgt_target_data_end_nowait_mapper, DATA_END)
DATA_CONSTRUCT(__tgt_target_data_update_mapper, DATA_UPDATE)
DATA_CONSTRUCT(__tgt_target_data_update_nowait_mapper, DATA_UPDATE)

EXPORT void __tgt_push_mapper_component(void *handle, void *base, void *begin, int64_t size, int64_t type, void *name) {
    ROUTINE(PUSH_COMPONENT, 0, W(handle), W(base), W(begin), size, type, W(name));
}

EXPORT int64_t __tgt_mapper_num_components(void *handle) { return ROUTINE(COUNT_COMPONENTS, 0, W(handle)); }

EXPORT void __tgt_set_info_flag(uint32_t flags) { ROUTINE(SET_INFO, 0, flags); }

/* libomp looks for this one first. */
EXPORT int __tgt_get_num_devices(void) { return ROUTINE(COUNT_DEVICES, 0, 0); }

EXPORT int omp_get_num_devices(void) { return __tgt_get_num_devices(); }

EXPORT int omp_get_initial_device(void) { return __tgt_get_num_devices(); }

EXPORT int omp_get_device_num(void) { return __tgt_get_num_devices(); }

EXPORT void *omp_target_alloc(size_t bytes, int device) { return (void *)ROUTINE(ALLOC, 0, device, bytes); }

EXPORT void omp_target_free(void *pointer, int device) { ROUTINE(FREE, 0, device, W(pointer)); }

EXPORT int omp_target_is_present(const void *pointer, int device) { return ROUTINE(IS_PRESENT, 0, device, W(pointer)); }

EXPORT int omp_target_is_accessible(const void *pointer, size_t bytes, int device) {
    return ROUTINE(IS_ACCESSIBLE, 0, device, W(pointer), bytes);
}

EXPORT void *omp_get_mapped_ptr(const void *pointer, int device) {
    return (void *)ROUTINE(MAPPED_PTR, 0, device, W(pointer));
}

EXPORT int omp_target_memcpy(void *to, const void *from, size_t bytes, size_t to_offset, size_t from_offset,
                             int to_device, int from_device) {
    return ROUTINE(MEMCPY, -1, to_device, from_device, W(to), W(from), bytes, to_offset, from_offset);
}

EXPORT int omp_target_memcpy_rect(void *to, const void *from, size_t element, int dimensions, const size_t *volume,
                                  const size_t *to_offsets, const size_t *from_offsets, const size_t *to_sizes,
                                  const size_t *from_sizes, int to_device, int from_device) {
    return ROUTINE(MEMCPY_RECT, -1, to_device, from_device, W(to), W(from), element, dimensions, W(volume),
                   W(to_offsets), W(from_offsets), W(to_sizes), W(from_sizes));
}

/* A task may run at once, so these two are done when they return. */
EXPORT int omp_target_memcpy_async(void *to, const void *from, size_t bytes, size_t to_offset, size_t from_offset,
                                   int to_device, int from_device, int count, void **dependences) {
    await_dependences(count, dependences);
    return omp_target_memcpy(to, from, bytes, to_offset, from_offset, to_device, from_device);
}

EXPORT int omp_target_memcpy_rect_async(void *to, const void *from, size_t element, int dimensions,
                                        const size_t *volume, const size_t *to_offsets, const size_t *from_offsets,
                                        const size_t *to_sizes, const size_t *from_sizes, int to_device,
                                        int from_device, int count, void **dependences) {
    await_dependences(count, dependences);
    return omp_target_memcpy_rect(to, from, element, dimensions, volume, to_offsets, from_offsets, to_sizes, from_sizes,
                                  to_device, from_device);
}

EXPORT void *omp_target_memset(void *to, int value, size_t bytes, int device) {
    return (void *)ROUTINE(MEMSET, 0, device, W(to), value, bytes);
}

EXPORT int omp_target_associate_ptr(const void *host, const void *on_device, size_t bytes, size_t offset, int device) {
    return ROUTINE(ASSOCIATE, -1, device, W(host), W(on_device), bytes, offset);
}

EXPORT int omp_target_disassociate_ptr(const void *host, int device) {
    return ROUTINE(DISASSOCIATE, -1, device, W(host));
}
