/* The bump allocator: one atomic add, and no reuse. */
#ifndef OFFLOAD_HEAP_BUMP_H
#define OFFLOAD_HEAP_BUMP_H

#define OFFLOAD__NO_ROOM UINT64_MAX

/*
 * Takes from 1 to limit bytes, and returns their offset.
 *
 * A loop of compare-and-swap would take quadratic time among a GPU's thousands of threads, so this adds first and looks
 * afterwards. Only one request can cross the limit, and all that follow it fail, so it can put the cursor back with a
 * store. A small request that comes in between is refused although it would have fitted. Large requests look first, so
 * that this takes either a heap that is within a page of full, or two requests that race for the same last bytes.
 */
OFFLOAD__INLINE uint64_t offload__bump(uint64_t *cursor, uint64_t limit, uint64_t size) {
    if (size > 4096 && offload_atomic_load(cursor) > limit - size) return OFFLOAD__NO_ROOM;
    uint64_t offset = offload_atomic_add(cursor, (size + 15) & -16ul);
    if (!OFFLOAD__UNLIKELY(offset > limit - size)) return offset;
    if (offset < limit) offload_atomic_store(cursor, offset);
    /* At or past the limit the cursor may stay where it is: each failure adds at most a page, so it cannot wrap. */
    return OFFLOAD__NO_ROOM;
}

#endif
