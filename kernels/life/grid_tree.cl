// Advances a slab under a rule tree by up to MARGIN generations. A work-group takes one tile.

#include "life/slab.cl"
#include "life/tree.cl"

kernel void advance(global uint* restrict next, global const uint* restrict slab, slab_step parameters,
                    global const uint* restrict tree) {
    SHARED board cells;
    const slab_step job = parameters;
    const int first_word = 2 * get_group_id(0), top = INNER * get_global_id(1), left = 32 * first_word;
    const int rows = job.height > 0 ? SIDE : 0;

    SHARE_OUT(i, 4 * rows) {
        const int y = top + i / 4 - MARGIN, word = first_word + i % 4;
        const bool is_seen = y >= max(job.top, -job.steps) && y < min(job.bottom, job.height + job.steps);
        uint planes[PLANES];
        EACH_PLANE {
            planes[plane] = 0;
            if (!is_seen) continue;
            global const uint* line = slab + word_index(0, wrapped_row(y, job.period_y), plane, job.pitch);
            planes[plane] = (is_wrapped(word, job.period_x) ? wrapped_word(line, word, job.period_x) : line[word]) &
                            living_columns(word, job.left, job.right);
        }
        put_word(&cells, i / 4 - MARGIN, i % 4, planes);
    }
    SYNCHRONISE();

    const int bottom = min(job.bottom, job.height + job.steps);
    evolve_board(&cells, tree, job.steps, (int4)(job.left - left, job.top - top, job.right - left, bottom - top));

    SHARE_OUT(i, 2 * min(INNER, job.height - top)) {
        uint planes[PLANES];
        take_word(&cells, job.steps, i / 2, 1 + i % 2, planes);
        EACH_PLANE next[word_index(first_word + 1 + i % 2, top + i / 2, plane, job.pitch)] = planes[plane];
    }
}
