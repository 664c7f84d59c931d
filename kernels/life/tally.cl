// Sums up occupied cells over a work-group. The host adds the work-groups' tallies.

#define MAX_TALLY_GROUP 128

INLINE void add_tally(tally* sum, const tally* part) {
    if (part->population == 0) return;
    const bool first = sum->population == 0;
    sum->population += part->population;
    sum->tiles += part->tiles;
    sum->x0 = first ? part->x0 : min(sum->x0, part->x0);
    sum->y0 = first ? part->y0 : min(sum->y0, part->y0);
    sum->x1 = first ? part->x1 : max(sum->x1, part->x1);
    sum->y1 = first ? part->y1 : max(sum->y1, part->y1);
}

// Of a word that is not 0.
INLINE int lowest_bit(ulong word) {
    return 63 - (int)clz(word & -word);
}
INLINE int highest_bit(ulong word) {
    return 63 - (int)clz(word);
}

// All work-items of a group call this.
INLINE void store_tally(global tally* target, tally* own, local tally* shared, bool adding) {
    const uint item = get_local_id(1) * get_local_size(0) + get_local_id(0);
    shared[item] = *own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item != 0) return;
    if (adding) {
        const tally earlier = *target;
        add_tally(own, &earlier);
    }
    for (uint other = 1; other < get_local_size(0) * get_local_size(1); ++other) {
        const tally part = shared[other];
        add_tally(own, &part);
    }
    *target = *own;
}
