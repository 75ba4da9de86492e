/*
 * The reusing allocator. No thread ever waits for another, because threads of one warp could deadlock.
 *
 * The heap is cut into slabs of 64 KiB. A slab serves one size class, a power of two from 16 bytes to 32 KiB, or is
 * part of a run for one larger block. Its state is one word, with a tag for that role and a count of its users. A slab
 * with no users can be given any role by one compare-and-swap, so what one size has freed serves every other.
 *
 * A small allocation first adds to the count, which keeps the role and promises it a slot, and then sets that slot's
 * bit. A free clears the bit, which exposes a double free, and then lowers the count. A thread that added to a full or
 * changed slab takes its addition back, so counts are only ever changed by adding and subtracting.
 *
 * That makes four atomic operations for a block. To halve them where frees and allocations alternate, each class keeps
 * one freed block as a spare, still marked as taken. The spares are given back whenever a slab has to be looked for.
 */
#ifndef OFFLOAD_HEAP_SLABS_H
#define OFFLOAD_HEAP_SLABS_H

enum {
    OFFLOAD__SMALLEST_SHIFT = 4,
    OFFLOAD__SLAB_SHIFT = 16,
    OFFLOAD__SLAB_BYTES = 1 << OFFLOAD__SLAB_SHIFT,
    OFFLOAD__CLASSES = OFFLOAD__SLAB_SHIFT - OFFLOAD__SMALLEST_SHIFT,
    /* A tag is the shift of a size class, or this for a slab of a run. A run's first slab adds the run's length. */
    OFFLOAD__RUN = OFFLOAD__SLAB_SHIFT,
};

struct offload__slab {
    /* The tag in the upper half, and the count in the lower. */
    uint64_t state;
    uint64_t taken[(OFFLOAD__SLAB_BYTES >> OFFLOAD__SMALLEST_SHIFT) / 64];
};

struct offload__class {
    /* The slab that last had room. */
    uint64_t hint;
    /* A block's offset plus one, or zero. */
    uint64_t spare;
};

struct offload__slabs {
    struct offload__slab *all;
    struct offload__class *classes;
    uint64_t bytes;
};

OFFLOAD__INLINE uint64_t offload__slabs_for(uint64_t bytes) {
    return (bytes + OFFLOAD__SLAB_BYTES - 1) >> OFFLOAD__SLAB_SHIFT;
}

/* The last slab may be short. */
OFFLOAD__INLINE uint32_t offload__slots(struct offload__slabs slabs, uint64_t slab, unsigned shift) {
    uint64_t rest = slabs.bytes - (slab << OFFLOAD__SLAB_SHIFT);
    return (rest < OFFLOAD__SLAB_BYTES ? rest : OFFLOAD__SLAB_BYTES) >> shift;
}

OFFLOAD__INLINE void offload__leave(struct offload__slab *slab) {
    OFFLOAD__KEEP_ORDER();
    OFFLOAD__ATOMIC(fetch_sub, &slab->state, 1, __ATOMIC_RELEASE);
}

/* Becomes the first user of a slab, if it has none. */
OFFLOAD__INLINE bool offload__claim(struct offload__slab *slab, uint64_t tag) {
    uint64_t state = offload_atomic_load(&slab->state);
    while ((uint32_t)state == 0) {
        if (OFFLOAD__ATOMIC(compare_exchange_n, &slab->state, &state, tag << 32 | 1, 0, __ATOMIC_ACQUIRE,
                            __ATOMIC_RELAXED))
            return true;
    }
    return false;
}

/* Becomes a user of a slab of a class, and returns how many there were before, or at least slots if it cannot. */
OFFLOAD__INLINE uint32_t offload__join(struct offload__slab *slab, unsigned shift, uint32_t slots) {
    uint64_t empty = (uint64_t)shift << 32, state = offload_atomic_load(&slab->state);
    if (OFFLOAD__UNLIKELY(state - empty >= slots)) {
        if (slots && offload__claim(slab, shift)) return 0;
        if (offload_atomic_load(&slab->state) - empty >= slots) return slots;
    }
    uint64_t users = OFFLOAD__ATOMIC(fetch_add, &slab->state, 1, __ATOMIC_ACQUIRE) - empty;
    if (!OFFLOAD__UNLIKELY(users >= slots)) return users;
    offload__leave(slab);
    return slots;
}

/* Finds the slot that a user was promised. Users that arrive together start at different ones. */
OFFLOAD__INLINE uint64_t offload__take_slot(struct offload__slab *slab, uint32_t slot, uint32_t slots) {
    for (;;) {
        uint64_t *word = &slab->taken[slot / 64], bit = 1ul << slot % 64;
        if (!OFFLOAD__UNLIKELY(OFFLOAD__ATOMIC(fetch_or, word, bit, __ATOMIC_ACQUIRE) & bit)) return slot;
        do {
            uint64_t later = ~offload_atomic_load(&slab->taken[slot / 64]) >> slot % 64;
            if (later) slot += __builtin_ctzl(later);
            if (later && slot < slots) break;
            slot = (slot | 63) + 1 < slots ? (slot | 63) + 1 : 0;
        } while (true);
    }
}

OFFLOAD__INLINE uint64_t offload__take_from(struct offload__slabs slabs, uint64_t slab, unsigned shift) {
    uint32_t slots = offload__slots(slabs, slab, shift), users = offload__join(&slabs.all[slab], shift, slots);
    if (OFFLOAD__UNLIKELY(users >= slots)) return OFFLOAD__NO_ROOM;
    uint64_t slot = offload__take_slot(&slabs.all[slab], users, slots);
    OFFLOAD__KEEP_ORDER();
    return (slab << OFFLOAD__SLAB_SHIFT) + (slot << shift);
}

/* Returns false if the slot was free. */
OFFLOAD__INLINE bool offload__give_slot(struct offload__slab *slab, uint64_t slot) {
    uint64_t bit = 1ul << slot % 64;
    if (!(OFFLOAD__ATOMIC(fetch_and, &slab->taken[slot / 64], ~bit, __ATOMIC_RELEASE) & bit)) return false;
    offload__leave(slab);
    return true;
}

OFFLOAD__INLINE uint64_t offload__take_spare(struct offload__class *class) {
    if (!offload_atomic_load(&class->spare)) return OFFLOAD__NO_ROOM;
    uint64_t offset = OFFLOAD__ATOMIC(exchange_n, &class->spare, 0, __ATOMIC_ACQUIRE) - 1;
    OFFLOAD__KEEP_ORDER();
    return offset;
}

OFFLOAD__RARE void offload__give_spares(struct offload__slab *all, struct offload__class *classes) {
    for (int i = 0; i < OFFLOAD__CLASSES; i++) {
        uint64_t offset = offload__take_spare(&classes[i]);
        if (offset != OFFLOAD__NO_ROOM)
            offload__give_slot(&all[offset >> OFFLOAD__SLAB_SHIFT],
                               offset % OFFLOAD__SLAB_BYTES >> (i + OFFLOAD__SMALLEST_SHIFT));
    }
}

OFFLOAD__RARE uint64_t offload__search(struct offload__slab *all, struct offload__class *classes, uint64_t bytes,
                                       unsigned shift) {
    struct offload__slabs slabs = {all, classes, bytes};
    uint64_t *hint = &classes[shift - OFFLOAD__SMALLEST_SHIFT].hint, count = offload__slabs_for(bytes);
    offload__give_spares(all, classes);
    for (uint64_t slab = offload_atomic_load(hint), tried = 0; tried < count; tried++) {
        uint64_t offset = offload__take_from(slabs, slab, shift);
        if (offset != OFFLOAD__NO_ROOM) {
            offload_atomic_store(hint, slab);
            return offset;
        }
        if (++slab == count) slab = 0;
    }
    return OFFLOAD__NO_ROOM;
}

/* Claims a run, and returns its length, or else how far it got. */
OFFLOAD__INLINE uint64_t offload__claim_run(struct offload__slab *first, uint64_t length) {
    uint64_t claimed = 0;
    while (claimed < length && offload__claim(first + claimed, OFFLOAD__RUN)) claimed++;
    if (claimed == length) {
        offload_atomic_add(&first->state, length << 32);
        OFFLOAD__KEEP_ORDER();
    } else {
        for (uint64_t i = 0; i < claimed; i++) offload__leave(first + i);
    }
    return claimed;
}

/*
 * First tries the multiples of the run's length, where requests of one size cannot spoil each other's claims. It does
 * so from the top, away from the small blocks. Then it tries every place.
 */
OFFLOAD__RARE uint64_t offload__take_run(struct offload__slab *all, uint64_t bytes, uint64_t size) {
    uint64_t length = offload__slabs_for(size), last = (bytes - size) >> OFFLOAD__SLAB_SHIFT;
    for (uint64_t place = last / length + 1; place-- > 0;) {
        if (offload__claim_run(all + place * length, length) == length) return place * length << OFFLOAD__SLAB_SHIFT;
    }
    for (uint64_t first = 0, claimed; first <= last; first += claimed + 1) {
        claimed = offload__claim_run(all + first, length);
        if (claimed == length) return first << OFFLOAD__SLAB_SHIFT;
    }
    return OFFLOAD__NO_ROOM;
}

OFFLOAD__RARE bool offload__give_run(struct offload__slab *first) {
    uint64_t state = offload_atomic_load(&first->state);
    while (state >> 32 > OFFLOAD__RUN) {
        uint64_t length = (state >> 32) - OFFLOAD__RUN,
                 seen = offload_atomic_cas(&first->state, state, state - (length << 32));
        if (seen == state) {
            for (uint64_t i = 0; i < length; i++) offload__leave(first + i);
            return true;
        }
        state = seen;
    }
    return false;
}

/* Takes from 1 byte to the whole heap, and returns the offset. */
OFFLOAD__INLINE uint64_t offload__slabs_take(struct offload__slabs slabs, uint64_t size) {
    if (OFFLOAD__UNLIKELY(size > OFFLOAD__SLAB_BYTES / 2)) {
        offload__give_spares(slabs.all, slabs.classes);
        return offload__take_run(slabs.all, slabs.bytes, size);
    }
    unsigned shift = 64 - __builtin_clzl((size - 1) | 15);
    struct offload__class *class = &slabs.classes[shift - OFFLOAD__SMALLEST_SHIFT];
    uint64_t offset = offload__take_spare(class);
    if (offset == OFFLOAD__NO_ROOM) offset = offload__take_from(slabs, offload_atomic_load(&class->hint), shift);
    return OFFLOAD__UNLIKELY(offset == OFFLOAD__NO_ROOM) ? offload__search(slabs.all, slabs.classes, slabs.bytes, shift)
                                                         : offset;
}

/* Returns false, and changes nothing, if no block starts at an offset within the heap. */
OFFLOAD__INLINE bool offload__slabs_give(struct offload__slabs slabs, uint64_t offset) {
    struct offload__slab *slab = &slabs.all[offset >> OFFLOAD__SLAB_SHIFT];
    uint64_t shift = offload_atomic_load(&slab->state) >> 32, within = offset % OFFLOAD__SLAB_BYTES;
    if (OFFLOAD__UNLIKELY(shift - OFFLOAD__SMALLEST_SHIFT >= OFFLOAD__CLASSES))
        return !within && offload__give_run(slab);
    uint64_t slot = within >> shift, *spare = &slabs.classes[shift - OFFLOAD__SMALLEST_SHIFT].spare;
    if (OFFLOAD__UNLIKELY(slot << shift != within || !(offload_atomic_load(&slab->taken[slot / 64]) >> slot % 64 & 1)))
        return false;
    OFFLOAD__KEEP_ORDER();
    uint64_t kept = offload_atomic_load(spare);
    if (!kept && OFFLOAD__ATOMIC(compare_exchange_n, spare, &kept, offset + 1, 0, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        return true;
    return kept != offset + 1 && offload__give_slot(slab, slot);
}

#endif
