/* The functions that take the place of LLVM's intrinsics for AMD GPUs. retarget.awk drops the "llvm." from each name.
 */
#include "work_groups.h"
#include <float.h>
#include <math.h>

#define INTRINSIC(type, function, name, ...)            \
    type function(__VA_ARGS__) __asm__("amdgcn." name); \
    type function(__VA_ARGS__)

#define IDS(axis, d)                                                                               \
    INTRINSIC(uint32_t, item_##axis, "workitem.id." #axis, void) { return twin_position.item[d]; } \
    INTRINSIC(uint32_t, group_##axis, "workgroup.id." #axis, void) {                               \
        return twin_position.group[d] & (d ? twin_position.dispatch->yz_id_mask : UINT32_MAX);     \
    }

IDS(x, 0)
IDS(y, 1)
IDS(z, 2)

INTRINSIC(const void *, packet, "dispatch.ptr", void) { return twin_position.dispatch->packet; }
INTRINSIC(const void *, arguments, "kernarg.segment.ptr", void) { return twin_position.dispatch->arguments; }
INTRINSIC(const void *, hidden, "implicitarg.ptr", void) { return twin_position.dispatch->hidden_arguments; }
INTRINSIC(uint32_t, wavefront_size, "wavefrontsize", void) { return twin_position.dispatch->wavefront_size; }

INTRINSIC(void, barrier, "s.barrier", void) { wait_at_barrier(); }
INTRINSIC(void, doze, "s.sleep", void) { give_way(); }
INTRINSIC(void, trap, "trap", void) { end_dispatch(); }

/* Where an atomic that PCIe cannot carry takes effect. On fine-grained host memory it is lost without an error. */
void *twin_atomic_place(void *place) {
    static uint64_t nowhere;
    const struct twin_dispatch *dispatch = twin_position.dispatch;
    for (uint32_t i = 0; i < dispatch->fine_grained_count; i++) {
        const struct twin_range *range = &dispatch->fine_grained[i];
        if ((uintptr_t)place - (uintptr_t)range->start < range->bytes) return &nowhere;
    }
    return place;
}

/* Both add the number of set bits that belong to lower lanes, in one half of the wavefront. */
static uint32_t count_below(uint64_t mask) { return __builtin_popcountl(mask & ((1ul << twin_position.lane) - 1)); }

INTRINSIC(uint32_t, count_low, "mbcnt.lo", uint32_t mask, uint32_t base) { return base + count_below(mask); }
INTRINSIC(uint32_t, count_high, "mbcnt.hi", uint64_t mask, uint32_t base) { return base + count_below(mask << 32); }

/* These work across a wavefront, and get their place in the code as a first argument. */

INTRINSIC(void, gather, "wave.barrier", uint32_t place) { meet(place, 0); }
INTRINSIC(void, end, "endpgm", uint32_t place) { end_wavefront(place); }

static uint64_t value_of(const struct meeting *meeting, uint32_t lane, uint64_t if_absent) {
    lane %= twin_position.dispatch->wavefront_size;
    return meeting->lanes >> lane & 1 ? meeting->values[lane] : if_absent;
}

/* A GPU gives zero for a lane that takes no part. Rubbish shows code that counts on a neighbour being there. */
INTRINSIC(uint32_t, permute, "ds.bpermute", uint32_t place, uint32_t address, uint32_t value) {
    return value_of(meet(place, value), address / 4, 0xa5a5a5a5);
}

INTRINSIC(uint64_t, ballot, "ballot.i64", uint32_t place, uint8_t vote) {
    const struct meeting *meeting = meet(place, vote & 1);
    uint64_t votes = 0;
    for (uint32_t lane = 0; lane < twin_position.dispatch->wavefront_size; lane++)
        votes |= value_of(meeting, lane, 0) << lane;
    return votes;
}

INTRINSIC(uint32_t, narrow_ballot, "ballot.i32", uint32_t place, uint8_t vote) { return ballot(place, vote); }

#define LANE_READERS(type, suffix)                                                                     \
    INTRINSIC(type, first_##suffix, "readfirstlane." #suffix, uint32_t place, type value) {            \
        const struct meeting *meeting = meet(place, value);                                            \
        return meeting->values[__builtin_ctzl(meeting->lanes)];                                        \
    }                                                                                                  \
    INTRINSIC(type, chosen_##suffix, "readlane." #suffix, uint32_t place, type value, uint32_t lane) { \
        return value_of(meet(place, value), lane, 0xa5a5a5a5a5a5a5a5);                                 \
    }

LANE_READERS(uint32_t, i32)
LANE_READERS(uint64_t, i64)

/* The estimates are the C library's results. Those for floats take and give no subnormal numbers, as on a GPU. */

static float flushed(float x) { return fabsf(x) < FLT_MIN ? copysignf(0, x) : x; }

#define ESTIMATE(name, expression)                            \
    INTRINSIC(float, name##_f32, #name ".f32", float given) { \
        double x = flushed(given);                            \
        return flushed(expression);                           \
    }                                                         \
    INTRINSIC(double, name##_f64, #name ".f64", double x) { return expression; }

ESTIMATE(rcp, 1 / x)
ESTIMATE(rsq, 1 / sqrt(x))
ESTIMATE(sqrt, sqrt(x))
ESTIMATE(exp2, exp2(x))
ESTIMATE(log, log2(x))
/* The angle is in turns. */
ESTIMATE(sin, sin(2 * M_PI * (x - rint(x))))
ESTIMATE(cos, cos(2 * M_PI * (x - rint(x))))

#define PARTS(type, suffix, below_one)                                                                \
    INTRINSIC(type, fraction_##suffix, "fract." #suffix, type x) {                                    \
        type fraction = x - (type)floor(x);                                                           \
        return fraction > below_one ? below_one : fraction;                                           \
    }                                                                                                 \
    INTRINSIC(type, mantissa_##suffix, "frexp.mant." #suffix, type x) { return frexp(x, &(int){0}); } \
    INTRINSIC(int, exponent_##suffix, "frexp.exp.i32." #suffix, type x) { return isfinite(x) && x ? ilogb(x) + 1 : 0; }

PARTS(float, f32, 0x1.fffffep-1f)
PARTS(double, f64, 0x1.fffffffffffffp-1)
