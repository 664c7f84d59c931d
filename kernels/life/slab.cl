// How a bounded grid lies in memory, and the kernels that join its edges.
//
// The grid is cut into slabs of whole rows. A slab has GHOST rows above and below its own, and each row has one 32-bit
// ghost word in front of its cells and at least 32 ghost cells behind them. Ghosts are copies of the cells that lie
// there, so a slab can advance by up to GHOST generations alone. A row's planes follow each other, `pitch` words apart.
// On a plain torus `advance` needs no ghosts beside the rows, nor above and below a single slab: it reads the
// originals.
//
// DEAD_EDGES  1 if cells outside the grid are to be kept dead in every generation

#include "common/vector.cl"
#include "life/parameters.cl"

#define GHOST 32

// Of word `word` (0 is the ghost) in row `y` (0 is the first that is no ghost).
INLINE size_t word_index(int word, int y, int plane, uint pitch) {
    return (size_t)(uint)((y + GHOST) * PLANES + plane) * pitch + word;
}

// The bits of word `word` that may live, given the columns from `left` up to `right` that may.
INLINE uint living_columns(int word, int left, int right) {
    if (!DEAD_EDGES) return ~0U;
    const int x = 32 * (word - 1);
    return (uint)((1UL << clamp(right - x, 0, 32)) - (1UL << clamp(left - x, 0, 32)));
}

// The row that is seen in row `y`, which is less than a period outside.
INLINE int wrapped_row(int y, int period) {
    return y < 0 ? y + period : y >= period ? y - period : y;
}

// Whether a word has cells from the other side of a torus, that the grid's own depend on.
INLINE bool is_wrapped(int word, int period) {
    return period != 0 && (word == 0 || (uint)(word - 1 - period / 32) < 2);
}

// Such a word, from one plane of its row. It is right as far as 32 cells, or one period, from the grid.
INLINE uint wrapped_word(global const uint* line, int word, int period) {
    const int last = period / 32, spare = period % 32;
    const int low = word == 0 ? last : word == last + 1 ? word : 1, high = word == 0 ? last + 1 : 1;
    return (uint)(upsample(line[high], line[low] << (word == last + 1 ? 32 - spare : 0)) >>
                  (word == 0 ? spare : 32 - spare));
}

// Puts rows of bits into plane 0 of a slab that has no cells there. A work-item takes one word.
kernel void paste(global uint* cells, global const uint* bits, slab_paste parameters) {
    const slab_paste job = parameters;
    const int word = job.left / 32 + get_global_id(0), y = get_global_id(1);
    const int from = max(32 * word, job.left), count = min(32 * word + 32, job.left + job.width) - from;
    if (count <= 0 || y >= job.height) return;
    const int bit = job.first_bit + y * job.width + from - job.left;
    const uint value = (uint)(upsample(bits[bit / 32 + 1], bits[bit / 32]) >> bit % 32) & ~0U >> (32 - count);
    cells[word_index(word + 1, job.top + y, 0, job.pitch)] = value << from % 32;
}

// `along` after crossing an edge in `direction` (-1 or 1).
INLINE int crossed(int along, int length, int direction, int shift, bool twisted) {
    return twisted ? length - 1 - along - shift : along + direction * shift;
}

// The cell that lies at a place outside the grid.
INLINE int2 source_of(int x, int y, joined_grid grid) {
    const int width = grid.width, height = grid.height;
    if (grid.sphere) {
        const int2 edge = (int2)(clamp(x, 0, width - 1), clamp(y, 0, height - 1));
        return edge.x != x && edge.y != y ? edge : edge.yx;
    }
    while (x < 0 || x >= width || y < 0 || y >= height) {
        if (y < 0 || y >= height) {
            const int direction = y < 0 ? -1 : 1;
            y -= direction * height;
            x = crossed(x, width, direction, grid.shift_x, grid.twist_top);
        } else {
            const int direction = x < 0 ? -1 : 1;
            x -= direction * width;
            y = crossed(y, height, direction, grid.shift_y, grid.twist_side);
        }
    }
    return (int2)(x, y);
}

// The words that hold ghosts, numbered: those of `depth` rows above and below, then three in each of the grid's rows.
INLINE int2 ghost_word(uint number, int width, int height, int depth) {
    const int words = (width + 31) / 32 + 2, in_ghost_rows = 2 * depth * words, n = number;
    if (n < in_ghost_rows) return (int2)(n % words, n / words < depth ? n / words - depth : n / words - depth + height);
    const int place = (n - in_ghost_rows) % 3;
    return (int2)(place == 0 ? 0 : words - 3 + place, (n - in_ghost_rows) / 3);
}

// Joins the edges of any grid that is one slab, `depth` cells deep, in two launches: words are gathered, then stored.
kernel void gather_ghosts(global uint* ghosts, global const uint* cells, joined_grid parameters) {
    const joined_grid grid = parameters;
    const uint number = get_global_id(0), plane = get_global_id(1);
    if (number >= grid.ghost_words) return;
    const int2 at = ghost_word(number, grid.width, grid.height, grid.depth);
    const int x = 32 * (at.x - 1);
    uint word = 0;
    for (int bit = max(0, -grid.depth - x); bit < min(32, grid.width + grid.depth - x); ++bit) {
        const bool inside = x + bit >= 0 && x + bit < grid.width && at.y >= 0 && at.y < grid.height;
        const int2 from = inside ? (int2)(x + bit, at.y) : source_of(x + bit, at.y, grid);
        word |= (cells[word_index(from.x / 32 + 1, from.y, plane, grid.pitch)] >> from.x % 32 & 1) << bit;
    }
    ghosts[number * PLANES + plane] = word;
}

kernel void store_ghosts(global uint* cells, global const uint* ghosts, joined_grid parameters) {
    const joined_grid grid = parameters;
    const uint number = get_global_id(0), plane = get_global_id(1);
    if (number >= grid.ghost_words) return;
    const int2 at = ghost_word(number, grid.width, grid.height, grid.depth);
    cells[word_index(at.x, at.y, plane, grid.pitch)] = ghosts[number * PLANES + plane];
}
