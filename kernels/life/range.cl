// One generation of a Larger than Life rule, on a grid that is one slab. A work-group takes block after block.
//
// It sums the live cells of a block and its surroundings into tables: along the rows or along a slope, and then down
// the columns. The first is a summed-area table (Crow, "Summed-area tables for texture mapping", 1984). A count is then
// a few entries, the taps, for each straight edge of the neighbourhood, however long that is. The sums may wrap round.
//
// COUNT  ushort or uint: wide enough for all the counts
// LANES  counts a vector, from 4 to 16
// ALONE  1 in the CPU shape

#include "life/slab.cl"
#include "life/work_group.cl"

typedef uint words;

#include "life/decay.cl"

typedef VECTOR(COUNT) counts;
#define LANE_BIT (SPLAT(COUNT, 1) << LANE_NUMBERS(COUNT))
#define WHERE(comparison) AS(COUNT, comparison)
#define ROWS_AT_ONCE 32  // whose cache lines serve the next vector too

// PoCL's vstore writes 16-bit lanes one at a time.
#if ALONE
typedef struct __attribute__((packed)) {
    counts lanes;
} unaligned_counts;
#define STORE_COUNTS(value, pointer) (((global unaligned_counts*)(pointer))->lanes = (value))
#else
#define STORE_COUNTS STORE
#endif

INLINE int modulo(int value, int period) {
    return value >= 0 && value < period ? value : (value % period + period) % period;
}

// The live ones of the 32 cells from (x, y) on, where x is a multiple of 32.
INLINE uint live_cells(global const uint* slab, const range_step* job, int x, int y) {
    if (job->wraps_y) y = modulo(y, job->height);
    if (y < 0 || y >= job->height) return 0;
    global const uint* line = slab + word_index(1, y, 0, job->pitch);
    if (x >= 0 && x + 32 <= job->width) return line[x / 32];
    if (!job->wraps_x) return x < 0 || x >= job->width ? 0 : line[x / 32] & ((1U << (job->width - x)) - 1);
    uint found = 0;
    for (int filled = 0; filled < 32;) {
        const int from = modulo(x + filled, job->width), count = min(32 - from % 32, job->width - from);
        found |= (line[from / 32] >> from % 32 & ~0U >> (32 - count)) << filled;
        filled += count;
    }
    return found;
}

// Lane i counts the bits up to bit i.
INLINE counts running_count(uint bits) {
    counts sum = SPLAT(COUNT, bits) & (LANE_BIT + LANE_BIT - SPLAT(COUNT, 1));
    sum -= sum >> 1 & SPLAT(COUNT, 0x5555);
    sum = (sum & SPLAT(COUNT, 0x3333)) + (sum >> 2 & SPLAT(COUNT, 0x3333));
    sum = (sum + (sum >> 4)) & SPLAT(COUNT, 0x0f0f);
    return (sum + (sum >> 8)) & SPLAT(COUNT, 31);
}

// Table 0 gets the sums along the row, and the others the cells themselves.
INLINE void start_row(global COUNT* row, global const uint* slab, const range_step* job, int left, int y, int columns) {
    uint before = 0;
    for (int x = 0; x < columns; x += 32) {
        const uint word = live_cells(slab, job, left + x, y);
        UNROLLED for (int bit = 0; bit < 32; bit += LANES) {
            const uint bits = word >> bit & ((1U << LANES) - 1);
            STORE_COUNTS(SPLAT(COUNT, before) + running_count(bits), row + x + bit);
            before += popcount(bits);
            const counts alive = SPLAT(COUNT, bits) >> LANE_NUMBERS(COUNT) & SPLAT(COUNT, 1);
            UNROLLED for (int table = 1; table < MAX_TABLES; ++table) {
                if (table < job->tables) STORE_COUNTS(alive, row + table * job->table_size + x + bit);
            }
        }
    }
}

// Adds to each entry those above it on a line that goes `slope` columns to the east a row. A work-item keeps to its
// own lines. Entries within a vector of the table's sides may be left out.
INLINE void sum_downwards(global COUNT* table, int pitch, int columns, int rows, int slope) {
    const int beyond = slope == 0 ? 0 : (rows + LANES - 1) / LANES * LANES, last = columns - LANES;
    for (int top = 0; top < rows; top += ROWS_AT_ONCE) {
        SHARE_OUT(line, (columns + beyond) / LANES) {
            const int x = line * LANES - (slope > 0 ? beyond : 0);
            const int first = max(0, slope > 0 ? -x : slope < 0 ? x - last : 0);
            const int end = min(min(rows, top + ROWS_AT_ONCE), slope > 0 ? last - x + 1 : slope < 0 ? x + 1 : rows);
            const int from = max(first, top - 1);
            if (from >= end) continue;
            global COUNT* entry = table + (from * (pitch + slope) + x);
            counts sum = LOAD(entry);
            for (int y = from + 1; y < end; ++y) {
                entry += pitch + slope;
                sum += LOAD(entry);
                STORE_COUNTS(sum, entry);
            }
        }
    }
}

#define VECTORS (32 / LANES)
#define EACH_VECTOR UNROLLED for (int v = 0; v < VECTORS; ++v)

// Adds taps to the counts of 32 cells, in the lanes of `wanted`.
INLINE void add_taps(counts sums[VECTORS], global const COUNT* own, global const int2* taps, int count, counts wanted) {
    for (int i = 0; i < count; ++i) {
        const int2 tap = taps[i];
        const counts weight = SPLAT(COUNT, tap.y) & wanted;
        EACH_VECTOR sums[v] += weight * LOAD(own + tap.x + v * LANES);
    }
}

// The cells whose counts lie in one of the intervals, each of which is its first count and the distance to its last.
INLINE uint within(const counts sums[VECTORS], global const int2* intervals, int count) {
    uint found = 0;
    for (int i = 0; i < count; ++i) {
        const int2 interval = intervals[i];
        EACH_VECTOR {
            const counts inside = WHERE(sums[v] - SPLAT(COUNT, interval.x) <= SPLAT(COUNT, interval.y)) & LANE_BIT;
            found |= (uint)PASTE(FOLD, LANES)(|, inside) << v * LANES;
        }
    }
    return found;
}

// `lists` holds the taps, the taps of the odd cells of a triangular grid, the births and the survivals.
kernel void advance(global uint* restrict next, global const uint* restrict slab, global COUNT* scratch,
                    global const int2* restrict lists, range_step parameters) {
    SHARED uint any_cell;
    const range_step job = parameters;
    global COUNT* tables = scratch + (size_t)get_group_id(1) * job.tables * job.table_size;
    global const int2* births = lists + job.taps + job.odd_taps;

    for (int block = job.first + get_group_id(1); block < job.end; block += get_num_groups(1)) {
        const int left = block % job.columns * job.block_width, top = block / job.columns * job.block_height;
        const int words_across = (min(job.block_width, job.width - left) + 31) / 32;
        const int height = min(job.block_height, job.height - top);
        const int columns = 32 * words_across + 2 * job.margin_x, all_rows = height + 2 * job.margin_y;

        if (ITEM == 0) any_cell = job.fills_space;
        SYNCHRONISE();
        uint seen = 0;
        for (int y = ITEM; y < all_rows && seen == 0; y += ITEMS) {
            for (int x = 0; x < columns; x += 32)
                seen |= live_cells(slab, &job, left - job.margin_x + x, top - job.margin_y + y);
        }
        if (seen != 0) SHARED_OR(any_cell, 1U);
        SYNCHRONISE();
        const int rows = any_cell != 0 ? all_rows : 0;

        SHARE_OUT(y, rows)
        start_row(tables + y * job.table_pitch, slab, &job, left - job.margin_x, top - job.margin_y + y, columns);
        SYNCHRONISE();
        for (int table = 1; table < job.tables; ++table)
            sum_downwards(tables + table * job.table_size, job.table_pitch, columns, rows, TABLE_SLOPE(table));
        SYNCHRONISE();
        for (int table = 0; table < job.tables; ++table)
            sum_downwards(tables + table * job.table_size, job.table_pitch, columns, rows, 0);
        SYNCHRONISE();

        SHARE_OUT(i, words_across * height) {
            const int x = i % words_across * 32, y = i / words_across;
            const size_t index = word_index((left + x) / 32 + 1, top + y, 0, job.pitch);
            uint cell[PLANES], favoured = 0;
            EACH_PLANE cell[plane] = slab[index + plane * job.pitch];
            if (rows != 0) {
                global const COUNT* own = tables + (y + job.margin_y) * job.table_pitch + x + job.margin_x;
                const counts odd =
                    job.odd_taps == 0 ? SPLAT(COUNT, 0)
                                      : -((LANE_NUMBERS(COUNT) + SPLAT(COUNT, job.parity + top + y)) & SPLAT(COUNT, 1));
                counts sums[VECTORS];
                EACH_VECTOR sums[v] = SPLAT(COUNT, 0);
                add_taps(sums, own, lists, job.taps, ~odd);
                add_taps(sums, own, lists + job.taps, job.odd_taps, odd);
                favoured = (within(sums, births, job.births) & ~cell[0]) |
                           (within(sums, births + job.births, cell[0] != 0 ? job.survivals : 0) & cell[0]);
            }
            decay(cell, cell[0], favoured & ~0U >> max(left + x + 32 - job.width, 0));
            EACH_PLANE next[index + plane * job.pitch] = cell[plane];
        }
    }
}
