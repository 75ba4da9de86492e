/*
 * Barriers and the block-wide operations.
 *
 * In OpenCL every work-item must reach the very same barrier, or the driver may crash, and one that has thrown or
 * returned cannot know which barrier the others will reach next. So there the kernel's body is inside a loop, whose one
 * barrier is at its end. A work-item notes its place, jumps to that end, and jumps back in the next round. One that has
 * ended keeps going round until the whole block has.
 */
#ifndef OFFLOAD_JAVA_BLOCKS_H
#define OFFLOAD_JAVA_BLOCKS_H

#define JAVA_CLEAR_SHARED(array, length) \
    for (int at = offload__item_in_block(); at < length; at += offload__items_in_block()) array[at] = 0

/*
 * A block-wide operation would take stale values for work-items that do not call it, so they are counted before a
 * barrier. The count can be too high, if the quickest have come to the next operation, but only after they found it
 * full.
 */
#define JAVA_COUNT_ARRIVALS()                            \
    OFFLOAD_SHARED unsigned java_arrived;                \
    unsigned java_expected = 0;                          \
    if (offload__item_in_block() == 0) java_arrived = 0; \
    offload_barrier()

#define JAVA_ARRIVE()                            \
    (void)offload_atomic_add(&java_arrived, 1u); \
    java_expected += offload__items_in_block()

#define JAVA_CHECK_ARRIVALS()                                                                                        \
    if ((int)(offload_atomic_load(&java_arrived) - java_expected) < 0)                                               \
    JAVA_THROW("java.lang.IllegalStateException: every work-item of a block must call a block-wide operation", 0, 0, \
               0, 0)

#ifdef __OPENCL_C_VERSION__
enum { JAVA_STARTED = 0, JAVA_ENDED = -1 };

/*
 * Each round has two words: whether any work-item goes on, and whether any has failed. Three pairs take turns, so that
 * one can be cleared while the next is written. The place is volatile, or else the compiler would join each jump to its
 * target and so tangle the loop, which PoCL does not survive.
 */
#define JAVA_BEGIN_ROUNDS()                                   \
    __local volatile int java_votes[3][2];                    \
    volatile int java_place;                                  \
    unsigned java_round, java_level;                          \
    java_place = JAVA_STARTED, java_round = 0;                \
    for (int i = 0; i < 6; i++) java_votes[i / 2][i % 2] = 0; \
    offload_barrier();                                        \
    java_next_round:                                          \
    java_votes[(java_round + 1) % 3][0] = 0;                  \
    if (java_place == JAVA_ENDED) goto java_end

#define JAVA_RESUME(place) \
    if (java_place == place) goto java_resume_##place

#define JAVA_BARRIER(place) \
    java_place = place;     \
    goto java_meet;         \
    java_resume_##place:

#define JAVA_END_ROUNDS()                                                      \
    java_place = JAVA_ENDED;                                                   \
    java_meet:                                                                 \
    if (java_place != JAVA_ENDED) java_votes[java_round][0] = 1;               \
    if (java_own.failed) java_votes[java_round][1] = 1;                        \
    offload_barrier();                                                         \
    bool java_goes_on = java_votes[java_round][0] > java_votes[java_round][1]; \
    java_round = (java_round + 1) % 3;                                         \
    if (java_goes_on) goto java_next_round

#define JAVA_offload_block_sum OFFLOAD__SUM
#define JAVA_offload_block_min OFFLOAD__MIN
#define JAVA_offload_block_max OFFLOAD__MAX
#define JAVA_offload_block_scan OFFLOAD__SCAN
#define java_bits_of_int(value) value
#define java_bits_of_long(value) value
#define java_int_of_bits(bits) (int)(bits)
#define java_long_of_bits(bits) (long)(bits)

/* As in block/slots.h, with our barrier. */
#define JAVA_ACROSS(place, last_place, function, type, value)                                                         \
    OFFLOAD__SLOTS[offload__item_in_block()] = java_bits_of_##type(value);                                            \
    JAVA_ARRIVE();                                                                                                    \
    for (java_level = 1;; java_level *= 2) {                                                                          \
        JAVA_BARRIER(place);                                                                                          \
        if (java_level == 1) JAVA_CHECK_ARRIVALS();                                                                   \
        if (java_level >= offload__items_in_block()) break;                                                           \
        offload__join_below(JAVA_##function, offload__tag_##type, OFFLOAD__SLOTS, offload__item_in_block(),           \
                            java_level);                                                                              \
    }                                                                                                                 \
    value = java_##type##_of_bits(                                                                                    \
        OFFLOAD__SLOTS[JAVA_##function == OFFLOAD__SCAN ? offload__item_in_block() : offload__items_in_block() - 1]); \
    JAVA_BARRIER(last_place)
#else
#define JAVA_BEGIN_ROUNDS() (void)0
#define JAVA_RESUME(place) (void)0
#define JAVA_BARRIER(place) offload_barrier()
#define JAVA_END_ROUNDS() (void)0
#define JAVA_ACROSS(place, last_place, function, type, value) \
    JAVA_ARRIVE();                                            \
    offload_barrier();                                        \
    JAVA_CHECK_ARRIVALS();                                    \
    value = function(value)
#endif

#endif
