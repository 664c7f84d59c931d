// Three levels of the tree in a launch, for any shape. Each lane takes a group: 8 neighbours along the middle axis, or
// fewer at its end. The groups form an array of the shape (outer, ceil(length / 8), inner).
//
// STRIP  vectors a work-item

#include "array/tree.cl"

// How the members of a vector of groups lie in memory.
#define SIDE_BY_SIDE 0  // the k-th members are consecutive
#define END_TO_END 1    // all members are
#define SCATTERED 2

typedef struct {
    int arrangement;
    Index start, size;                     // of the first group
    VECTOR(INDEX) starts, sizes, numbers;  // a group's number is its place along the axis
} Groups;

INLINE Groups locate(Index group, Index count, Index length, Index inner) {
    const Index along = (length + 7) / 8, row = group / inner, column = group % inner, number = row % along;
    Groups groups = {SIDE_BY_SIDE, (row / along * length + number * 8) * inner + column,
                     min(length - number * 8, (Index)8)};
    groups.starts = groups.start + LANE_NUMBERS(INDEX);
    groups.sizes = groups.size;
    groups.numbers = number;
#if LANES > 1
    if (column + LANES <= inner) return groups;
    if (inner == 1 && (number + LANES) * 8 <= length) {
        groups.arrangement = END_TO_END;
        groups.starts = groups.start + LANE_NUMBERS(INDEX) * 8;
        groups.numbers += LANE_NUMBERS(INDEX);
        return groups;
    }
    const VECTOR(INDEX) lanes = min(group + LANE_NUMBERS(INDEX), SPLAT(INDEX, count - 1)), rows = lanes / inner;
    groups.arrangement = length % 8 == 0 && inner == 1 && group + LANES <= count ? END_TO_END : SCATTERED;
    groups.numbers = rows % along;
    groups.starts = (rows / along * length + groups.numbers * 8) * inner + lanes % inner;
    groups.sizes = min(length - groups.numbers * 8, SPLAT(INDEX, 8));
#endif
    return groups;
}

INLINE Index run_start(const Groups* groups, int k, Index inner) {
    return groups->start + (groups->arrangement == END_TO_END ? k * LANES : min((Index)k, groups->size - 1) * inner);
}

// A group that is not full is filled up with some of its own members.
INLINE void load_members(SOURCE_PARAMETERS, global const Partial* partials, bool lowest, const Groups* groups,
                         Index length, Index inner, Value* v) {
#if BRIEF && LANES > 1
    if (groups->arrangement == SIDE_BY_SIDE && lowest) {
        UNROLLED for (int k = 0; k < 8; ++k) v[k] = evaluate(SOURCE, true, run_start(groups, k, inner), 0);
        return;
    }
#endif
    Value loaded[8];  // apart from `v`, which an index that varies would keep out of the registers
    const bool run = groups->arrangement != SCATTERED;
    EACH_MEMBER(int k = 0; k < 8; ++k) {
        const Index at = run_start(groups, k, inner);
        Index places[LANES];
        if (!run) STORE(groups->starts + min(groups->sizes - 1, SPLAT(INDEX, k)) * inner, places);
        if (k > 0 && k >= length)
            loaded[k] = loaded[0];
        else if (lowest)
            loaded[k] = evaluate(SOURCE, run, at, places);
        else
            loaded[k] = run ? load_partial(partials + at) : PASTE(gather_, PARTIAL)(partials, places, 0);
    }
    UNROLLED for (int k = 0; k < 8; ++k) v[k] = loaded[k];
    if (groups->arrangement == END_TO_END) separate(v);
}

// Stores each group's total in `totals`; or finishes it into `output`.
kernel void up_sweep(UP_SWEEP_PARAMETERS) {
    const Index count = level.groups, length = level.length, inner = level.inner;
    const bool lowest = level.is_lowest;
    const long finished = level.finished, before = level.preceding;
    output += origin;
    const Index start = (Index)level.first + (Index)get_global_id(0) * (STRIP * LANES);
    const Index end = min(start + STRIP * LANES, count);
    for (Index group = start; group < end; group += LANES) {
        const Groups groups = locate(group, count, length, inner);
        Value members[8], v[8];
        load_members(SOURCE, partials, lowest, &groups, length, inner, members);
        UNROLLED for (int k = 0; k < 8; ++k) v[k] = members[k];
        UNROLLED for (int step = 1; step < 8; step *= 2) {
            UNROLLED for (int k = 0; k < 8; k += 2 * step) {
                v[k] = WHERE(groups.sizes > (Index)(k + step), COMBINE(v[k], v[k + step]), v[k]);
            }
        }
#if SEEKS
        VECTOR(VALUE_MASK) first_equal = -1;
        UNROLLED for (int k = 7; k >= 0; --k) first_equal =
            IS_SOUGHT(members[k], v[0]) ? SPLAT(VALUE_MASK, k) : first_equal;
        const VECTOR(INDEX) which = CAST(INDEX, first_equal);
        VECTOR(long)
        result = CAST(long, which) < 0L ? SPLAT(long, -1) : CAST(long, groups.numbers * 8 + which) + before;
        if (!lowest) {
            Index places[LANES];
            STORE(which < (Index)0 ? which : groups.starts + which * inner, places);
            result = gather_i64(partials_found, places, -1);
        }
        if (finished == 0) store_i64(result, found + group);
#else
        const Value result = v[0];
#endif
        if (finished != 0)
            store_output_before(FINISH(result, SPLAT(long, finished)), output, group, count);
        else
            store_partial(v[0], totals + group);
    }
}

#if SCAN
// Replaces each partial by the total of all that precedes it, or at the lowest level stores the scan.
kernel void down_sweep(DOWN_SWEEP_PARAMETERS) {
    const Index count = level.groups, length = level.length, inner = level.inner;
    const bool lowest = level.is_lowest;
    const long before = level.preceding;
    output += origin;
    const Index start = (Index)level.first + (Index)get_global_id(0) * (STRIP * LANES);
    const Index end = min(start + STRIP * LANES, count);
    for (Index group = start; group < end; group += LANES) {
        const Groups groups = locate(group, count, length, inner);
        Value v[8], sums[8];
        load_members(SOURCE, partials, lowest, &groups, length, inner, v);
        const VECTOR(long) preceding = CAST(long, groups.numbers) * 8 + before;
        running_totals(v, load_partial(carries + group), CAST(VALUE_MASK, preceding == 0L), lowest, sums);

        if (groups.arrangement == END_TO_END) interleave(sums);
        EACH_MEMBER(int k = 0; k < 8; ++k) {
            if (groups.arrangement == SIDE_BY_SIDE && k >= groups.size) continue;
            VECTOR(long) covered = preceding + (k + 1);
            const Index at = run_start(&groups, k, inner);
            if (groups.arrangement == END_TO_END)
                covered = CAST(long, (at + LANE_NUMBERS(INDEX)) % length) + (before + 1);
            if (groups.arrangement != SCATTERED) {
                if (lowest)
                    store_output(FINISH(sums[k], covered), output + at);
                else
                    store_partial(sums[k], partials + at);
                continue;
            }
            Index places[LANES];
            const VECTOR(INDEX) wanted = (groups.sizes > (Index)k) & (group + LANE_NUMBERS(INDEX) < count);
            STORE(wanted ? groups.starts + k * inner : SPLAT(INDEX, -1), places);
            if (lowest)
                scatter_output(FINISH(sums[k], covered), output, places);
            else
                PASTE(scatter_, PARTIAL)(sums[k], partials, places);
        }
    }
}
#endif
