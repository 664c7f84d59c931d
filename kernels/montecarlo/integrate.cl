// Evaluates an integrand on chunks of consecutive samples, and sums each chunk in order. A lane owns a chunk, so the
// sums do not depend on the launch. The host puts formula.cl's functions in front of this file, and `integrand` behind.
//
// REAL, DOUBLE  float and 0, or double and 1
// LANES         chunks a work-item
// DIMENSIONS    uniform numbers a sample
// SOBOL         1 to take them from tables of a scrambled Sobol sequence, 0 from Philox
// BINS          if not 0, they then go through a VEGAS grid of that many bins
// CHUNK         the distance between the first samples of two chunks
// STEP_PITCH    the length of a row of `steps`
// BRIDGED       the first so many dimensions make Brownian bridges
// COARSE        the first so many of those go through the normal quantile, and the others in pairs through Box and
//               Muller's transform
// GROUPS        if not 0, a sample gives the terms of the Sobol' indices of that many groups of inputs, and not a value
// TIMED         whether a sample whose loops make more than `most_passes` sets `halt`, which ends all loops
//
// host/montecarlo/inputs.hpp says what is in `settings` and `table`.

#include "common/philox.cl"
#include "montecarlo/chunk_sums.cl"
#include "montecarlo/integrate_launch.cl"

#define COLUMNS (GROUPS ? 2 + 2 * GROUPS : 1)
#define FIRST_STREAM 2

typedef VECTOR(REAL) reals;
typedef VECTOR(ulong) ulongs;

typedef struct {
    ulong seed;
    ulongs index;
    global const ulong* steps;   // for Sobol: this sample's place in its chunk, for each dimension
    global const ulong* starts;  // and these chunks' first points
    uint pitch;
    global const REAL* edges;
    global const REAL *settings, *table;
    uint mixture;  // with GROUPS: 0 for the point A, 1 for B, and 2 + g for A with the group g from B
#if BRIDGED
    reals* increments;
#endif
#if TIMED
    volatile global uint* halt;
    ulong passes_left;
#endif
} sample;

#if TIMED
#undef ANY_LANE
#define ANY_LANE(truth) (ANY(truth) && (at.passes_left != 0 ? at.passes_left-- : (*at.halt = 1, 0UL)) != 0)
#endif

INLINE ulongs random_bits(sample at, uint dimension) {
#if SOBOL
    return LOAD(at.starts + dimension * at.pitch) ^ at.steps[dimension * STEP_PITCH];
#else
    const philox_block block = philox(at.index, FIRST_STREAM + dimension / 2, at.seed);
    const bool odd = dimension % 2;
    return (ulongs)(odd ? block.word[2] : block.word[0]) << 32 | WIDE(odd ? block.word[3] : block.word[1]);
#endif
}

#if DOUBLE
#define BELOW_ONE 0x1.fffffffffffffp-1
#define LEAST 0x1p-53
#else
#define BELOW_ONE 0x1.fffffep-1f
#define LEAST 0x1p-49f
#endif

INLINE reals clamp_open(reals u) {
    return u < LEAST ? (reals)LEAST : u > BELOW_ONE ? (reals)BELOW_ONE : u;
}

// The middle of one of 2^52 equal parts of (0, 1), or in floats of one of 2^48, rounded.
INLINE reals raw_uniform(sample at, uint dimension) {
    const ulongs bits = random_bits(at, dimension);
#if DOUBLE
    return AS(double, bits >> 12 | 0x3ff0000000000000UL) - BELOW_ONE;
#else
    const reals high = CONVERT(float, CONVERT(int, bits >> 40)),
                low = CONVERT(float, CONVERT(int, bits >> 16 & 0xffffff));
    return clamp_open(high * 0x1p-24f + (low * 0x1p-48f + LEAST));
#endif
}

// Each bin of a dimension's grid gets an equal share of the samples. Gives the point, and the bin's width.
INLINE reals through_grid(sample at, uint dimension, reals* width) {
    const reals place = raw_uniform(at, dimension) * BINS;
    const VECTOR(int) bin = CONVERT(int, place);
    int bins[LANES];
    REAL lefts[LANES], rights[LANES];
    STORE(bin, bins);
    UNROLLED for (int lane = 0; lane < LANES; ++lane) {
        lefts[lane] = at.edges[dimension * (BINS + 1) + bins[lane]];
        rights[lane] = at.edges[dimension * (BINS + 1) + bins[lane] + 1];
    }
    *width = LOAD(rights) - LOAD(lefts);
    return clamp_open(LOAD(lefts) + (place - CONVERT(REAL, bin)) * *width);
}

INLINE reals draw(sample at, uint dimension) {
    reals width;
    return BINS ? through_grid(at, dimension, &width) : raw_uniform(at, dimension);
}

// For an integrand with so many variables that a copy of `draw` for each would be slow to build.
// The fields go one by one: a pointer to the sample needs a stack on AMD's GPUs, and a copy of it on NVIDIA's.
static __attribute__((noinline)) reals draw_out_of_line(ulong seed, ulongs index, global const ulong* steps,
                                                        global const ulong* starts, uint pitch,
                                                        global const REAL* edges, uint dimension) {
    const sample at = {seed, index, steps, starts, pitch, edges};
    return draw(at, dimension);
}

INLINE reals call_draw(sample at, uint dimension) {
    return draw_out_of_line(at.seed, at.index, at.steps, at.starts, at.pitch, at.edges, dimension);
}

// The first half of a point's dimensions is A, and the second B.
INLINE uint mixed(sample at, uint dimension) {
    if (!GROUPS) return dimension;
    const bool from_b = at.mixture == 1 || at.mixture == 2 + (uint)at.table[4 * BRIDGED + dimension];
    return dimension + (from_b ? DIMENSIONS / 2 : 0);
}

INLINE reals look_up(global const REAL* elements, long length, VECTOR(long) indices) {
    long places[LANES];
    REAL found[LANES];
    STORE(indices, places);
    UNROLLED for (int lane = 0; lane < LANES; ++lane) {
        const long place = places[lane] + (places[lane] < 0 ? length : 0);
        found[lane] = (ulong)place < (ulong)length ? elements[place] : NAN;
    }
    return LOAD(found);
}

INLINE reals integrand(sample at);

#if BRIDGED
// The host adds these too, from host/montecarlo/normal.hpp.
FUNCTION reals normal_quantile(reals u);
FUNCTION reals normal_radius(reals u);
FUNCTION reals normal_cosine(reals u);
FUNCTION reals normal_sine(reals u);

// A row of the table has the places of the left and the right part, the left's share of the sum, and its sd.
INLINE void split_sum(sample at, uint dimension, reals normal) {
    global const REAL* const split = at.table + 4 * dimension;
    const uint left = (uint)split[0], right = (uint)split[1];
    const reals sum = at.increments[left], part = split[2] * sum + split[3] * normal;
    at.increments[right] = sum - part;
    at.increments[left] = part;
}

INLINE void build_bridges(sample at) {
    _Pragma("unroll 1") for (uint dimension = 0; dimension < COARSE; ++dimension) {
        global const REAL* const split = at.table + 4 * dimension;
        if (split[0] == split[1]) at.increments[(uint)split[0]] = 0;
        split_sum(at, dimension, normal_quantile(draw(at, mixed(at, dimension))));
    }
    _Pragma("unroll 1") for (uint dimension = COARSE; dimension < BRIDGED; dimension += 2) {
        const reals radius = normal_radius(draw(at, mixed(at, dimension))), turn = draw(at, mixed(at, dimension + 1));
        const reals first = radius * normal_cosine(turn), second = radius * normal_sine(turn);
        split_sum(at, dimension, first);
        split_sum(at, dimension + 1, second);
    }
}
#endif

INLINE reals weighted_value(sample at) {
#if BRIDGED
    reals increments[BRIDGED];
    at.increments = increments;
    build_bridges(at);
#endif
#if TIMED
    if (*at.halt) at.passes_left = 0;
#endif
    reals value = integrand(at);
    for (uint dimension = 0; BINS && dimension < DIMENSIONS; ++dimension) {
        reals width;
        through_grid(at, dimension, &width);
        value *= width * BINS;
    }
    return value;
}

// Only the first `count` lanes have a chunk. Each lane's values lie together, `length` of them.
INLINE void keep(reals value, global REAL* values, uint count, uint length) {
    REAL lanes[LANES];
    STORE(value, lanes);
    for (uint lane = 0; lane < min(count, (uint)LANES); ++lane) values[lane * length] = lanes[lane];
}

INLINE void add_to_column(reals value, global REAL* sums, uint pitch, uint column, bool is_first) {
    sums += column * 5 * pitch;
    store_sums(with_value(is_first ? NO_SUMS : load_sums(sums, pitch), value, is_first), sums, pitch);
}

// The columns are those of host/montecarlo/budget.hpp.
INLINE void add_terms(sample at, global REAL* sums, bool is_first) {
    reals a = 0, b = 0;
    _Pragma("unroll 1") for (at.mixture = 0; at.mixture < 2 + GROUPS; ++at.mixture) {
        const reals value = (weighted_value(at) - at.settings[0]) * at.settings[1];
        if (at.mixture == 0) a = value;
        if (at.mixture == 1) b = value;
        if (at.mixture < 2) {
            add_to_column(value, sums, at.pitch, at.mixture, is_first);
        } else {
            add_to_column(b * (value - a), sums, at.pitch, 2 * at.mixture - 2, is_first);
            add_to_column((value - a) * (value - a), sums, at.pitch, 2 * at.mixture - 1, is_first);
        }
    }
}

// A row of work-items takes one replicate. For each, `sums` has five rows a column, and `values` (filled only on
// request) has its samples in order. When there are too few chunks to fill a GPU, work-items share them, and fold.cl
// sums their values.
kernel void integrate(global REAL* sums, global REAL* values, global const ulong* steps, global const ulong* starts,
                      global const REAL* edges, global const REAL* restrict settings, global const REAL* restrict table,
                      global uint* halt, struct IntegrateLaunch launch) {
#if LANES > 1 && defined(__x86_64__)
    volatile int aligner __attribute__((aligned(64))) = 0;  // or PoCL spills vectors across cache lines
#endif
    // Read before any branch: Mesa's llvmpipe warns of an argument that is first read within one.
    const ulong seed = launch.seed, first_sample = launch.first_sample, most_passes = launch.most_passes;
    const uint chunks = launch.chunks, pitch = launch.pitch, length = launch.length;
    const uint to = launch.to, keep_values = launch.keep_values, sharing = LANES == 1 ? launch.sharing_bits : 0;
    const uint stride = 1U << sharing, from = launch.from + (get_global_id(0) & (stride - 1));
    const uint chunk = (get_global_id(0) >> sharing) * LANES, replicate = get_global_id(1);
    if (chunk >= chunks) return;
    sums += replicate * COLUMNS * 5 * pitch + chunk;
    if (keep_values) values += (replicate * chunks + chunk) * length;
    if (SOBOL) {
        steps += replicate * DIMENSIONS * STEP_PITCH + from;
        starts += replicate * DIMENSIONS * pitch + chunk;
    }
    sample at = {
        seed, first_sample + (chunk + LANE_NUMBERS(ulong)) * CHUNK + from, steps, starts, pitch, edges, settings,
        table};
#if TIMED
    at.halt = halt;
    at.passes_left = most_passes;
#endif
#if GROUPS
    for (uint i = from; i < to; ++i, at.index += 1, at.steps += SOBOL) add_terms(at, sums, i == 0);
#else
    chunk_sums s = NO_SUMS;
    if (from != 0 && !sharing) s = load_sums(sums, pitch);
    for (uint i = from; i < to; i += stride, at.index += stride, at.steps += SOBOL * stride) {
        const reals value = weighted_value(at);
        if (keep_values) keep(value, values + i, chunks - chunk, length);
        s = with_value(s, value, i == 0);
    }
    if (!sharing) store_sums(s, sums, pitch);
#endif
}
