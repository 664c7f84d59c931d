// A reduction or a scan from left to right, along the middle axis of a piece of the shape (outer, length, inner). Each
// work-item takes one line. LANES is 1, and PARTIAL, COMBINE, FINISH and SCAN are as in tree.cl.

#include "array/broadcast.cl"
#include "array/launches.cl"

// `totals` carries each line's total from launch to launch.
kernel void in_order(global Output* UNSHARED output, long origin, global PASTE(Stored_, PARTIAL) * totals,
                     SOURCE_PARAMETERS, struct LineWalk walk) {
    output += origin;
    const long lines = walk.end_line, length = walk.length, inner = walk.inner, whole_length = walk.whole_length;
    const long from = walk.from, before = walk.preceding + from, last = walk.preceding + walk.to;
    const Index line = walk.first_line + get_global_id(0);
    if (line >= lines) return;
    VALUE total = before != 0 ? PASTE(load_, PARTIAL)(totals + line) : 0;
    Index at = (line / inner * length + from) * inner + line % inner;
    for (long count = before + 1; count <= last; ++count, at += inner) {
        const VALUE next = evaluate(SOURCE, true, at, 0);
        total = count == 1 ? next : COMBINE(total, next);
        if (SCAN) store_output(FINISH(total, count), output + at);
    }
    PASTE(store_, PARTIAL)(total, totals + line);
    if (!SCAN && last == whole_length) store_output(FINISH(total, whole_length), output + line);
}
