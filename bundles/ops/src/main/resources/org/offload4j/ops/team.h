/*
 * Data is cut into tiles, and each tile goes to one block, its team. A team has 256 members on a GPU and one elsewhere,
 * where its operations then cost nothing. So most kernels need only one form. The class Kernels launches them so.
 *
 * The tiles depend only on the length, and no kernel adds reals with atomics, so results have the same bits on each
 * run.
 */
#ifndef ON_GPU
#if defined(__NVPTX__) || defined(__AMDGPU__)
#define ON_GPU 1
#else
#define ON_GPU 0
#endif
#endif

#if ON_GPU
#define TEAM 256
#define MEMBER ((int)offload_thread_id(0))
#define TEAM_SHARED OFFLOAD_SHARED
#define team_barrier() offload_barrier()
#define team_sum(value) offload_block_sum(value)
#define team_min(value) offload_block_min(value)
#define team_max(value) offload_block_max(value)
#define team_scan(value) offload_block_scan(value)
#define team_count(place) offload_atomic_add(place, 1u)
#else
#define TEAM 1
#define MEMBER 0
#define TEAM_SHARED
#define team_barrier() (void)0
#define team_sum(value) (value)
#define team_min(value) (value)
#define team_max(value) (value)
#define team_scan(value) (value)
#define team_count(place) ++*(place)
#endif

/* Asks a CPU for memory some bytes ahead, which may be beyond the buffer. */
#if !ON_GPU && !defined(__OPENCL_C_VERSION__) && !defined(__ve__)
#define prefetch_at(place, bytes) __builtin_prefetch((const void *)((uintptr_t)(place) + (bytes)))
#else
#define prefetch_at(place, bytes) (void)0
#endif

#define TILE offload_block_id(0)
#define TILES offload_block_count(0)

/* Where order matters, a member takes this many neighbours at a time. */
#define RUN 4

#define NOWHERE 0x7fffffffffffffffL

static inline long lesser(long a, long b) { return a < b ? a : b; }

/* The end of this team's tile, which starts at TILE * tile. */
static inline long tile_end(long n, long tile) { return lesser(n, (TILE + 1) * tile); }
