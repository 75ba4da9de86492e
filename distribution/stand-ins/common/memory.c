/* Device memory that the host cannot read, and host memory that the driver knows. */
#include "stand_in.h"
#include <sys/mman.h>

static int openings;

static void protect(struct si_memory *memory) {
#ifndef SI_INSTANT
    if (memory->guarded) mprotect(memory->start, memory->bytes, openings ? PROT_READ | PROT_WRITE : PROT_NONE);
#else
    (void)memory;
#endif
}

struct si_memory *si_allocate(const void *owner, enum si_place place, size_t bytes, void *start) {
    if (place != SI_BORROWED) {
        start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start == MAP_FAILED) return NULL;
#ifndef SI_INSTANT
        /* Every operation changes the protection of all device memory, at a cost for each page. */
        if (place == SI_DEVICE) madvise(start, bytes, MADV_HUGEPAGE);
#endif
        memset(start, 0xa5, bytes < 65536 ? bytes : 65536);
    }
    struct si_memory *memory =
        si_new(SI_MEMORY, place == SI_BORROWED ? "a range of pinned memory" : "a block of memory", owner);
    memory->start = start;
    memory->bytes = bytes;
    memory->place = place;
    if (place == SI_DEVICE) si_guard(memory);
    return memory;
}

void si_guard(struct si_memory *memory) {
    memory->guarded = true;
    protect(memory);
}

/* Memory that is still in use stays mapped, so that the violation is reported and not a crash. */
void si_free(struct si_memory *memory) {
    si_release(memory);
    if (memory->object.pending && memory->guarded) mprotect(memory->start, memory->bytes, PROT_READ | PROT_WRITE);
    if (!memory->object.pending && memory->place != SI_BORROWED) munmap(memory->start, memory->bytes);
}

struct si_memory *si_memory_at(const void *address, size_t bytes) {
    SI_EACH(struct si_memory, memory, SI_MEMORY) {
        size_t offset = (uintptr_t)address - (uintptr_t)memory->start;
        if (offset < memory->bytes && bytes <= memory->bytes - offset) return memory;
    }
    return NULL;
}

size_t si_bytes_of(const void *owner, enum si_place place) {
    size_t bytes = 0;
    SI_EACH(struct si_memory, memory, SI_MEMORY)
    bytes += memory->object.owner == owner && memory->place == place ? memory->bytes : 0;
    return bytes;
}

void si_open_memory(void) {
    if (openings++ == 0) SI_EACH(struct si_memory, memory, SI_MEMORY) protect(memory);
}

void si_close_memory(void) {
    if (--openings == 0) SI_EACH(struct si_memory, memory, SI_MEMORY) protect(memory);
}

/* Of the first page, which is enough to notice a buffer that has been reused. It is never zero. */
uint64_t si_checksum(const void *start, size_t bytes) {
    uint64_t sum = 0;
    for (size_t i = 0; i < bytes && i < 4096; i++) sum = sum * 1099511628211 + ((const unsigned char *)start)[i];
    return sum | 1ul << 63;
}
