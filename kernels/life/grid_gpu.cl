// Advances a slab by up to 16 generations, in registers (temporal blocking). Of a work-group's block, 16 cells at each
// side and a row for each generation at the top and the bottom are halo.

#include "life/block.cl"
#include "life/slab.cl"

#define BLOCK_WORDS (2 * GROUP_X - 1)
#define BLOCK_ROWS (GROUP_Y * ROWS)

kernel void advance(global uint* restrict next, global const uint* restrict slab, slab_step parameters) {
    local board shared;
    const slab_step job = parameters;
    const uint pitch = job.pitch;
    const int height = job.height, steps = job.steps, period_x = job.period_x;
    const int column = 2 * get_local_id(0), line = ROWS * get_local_id(1);
    const int word = get_group_id(0) * BLOCK_WORDS + column;
    const int first = (uint)get_global_id(1) / GROUP_Y * (BLOCK_ROWS - 2 * steps) - steps + line;

    const uint columns[2] = {living_columns(word, job.left, job.right), living_columns(word + 1, job.left, job.right)};
    uint rows = DEAD_EDGES ? 0 : ~0U;
    uint cells[ROWS][2][PLANES];
    global const uint* sources[ROWS];
    EACH_ROW {
        const int y = first + r;
        rows |= (uint)(y >= job.top && y < job.bottom) << r;
        // Rows past the halo hold garbage anyway.
        sources[r] = slab + word_index(0, wrapped_row(min(y, height + steps - 1), job.period_y), 0, pitch);
        EACH_PLANE EACH_HALF cells[r][h][plane] = (sources[r] + plane * pitch + word)[h];
    }
    EACH_HALF {
        if (is_wrapped(word + h, period_x)) {
            EACH_ROW EACH_PLANE cells[r][h][plane] = wrapped_word(sources[r] + plane * pitch, word + h, period_x);
        }
        EACH_ROW EACH_PLANE cells[r][h][plane] &= (rows >> r & 1) != 0 ? columns[h] : 0;
    }

    _Pragma("unroll 1") for (int step = 0; step < steps; ++step) step_block(cells, &shared, columns, rows, true);

    // Neighbouring blocks overlap by a word, and each stores its half of it.
    const int from = steps - line, to = min(BLOCK_ROWS - steps - line, height - first);
    global uint* target = next + word_index(word, first, 0, pitch);
    EACH_ROW EACH_PLANE {
        const bool kept = r >= from && r < to;
        if (kept && column == 0) ((global ushort*)target)[1] = (ushort)(cells[r][0][plane] >> 16);
        if (kept && column != 0) target[0] = cells[r][0][plane];
        if (kept && column + 1 != BLOCK_WORDS) target[1] = cells[r][1][plane];
        if (kept && column + 1 == BLOCK_WORDS) ((global ushort*)target)[2] = (ushort)cells[r][1][plane];
        target += pitch;
    }
}
