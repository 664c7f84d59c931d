// The part of perturb.cl that runs a strip of samples in vectors. It sweeps along the reference orbit, a segment at a
// time, with all the samples that make plain iterations there packed side by side. So vectors are full, and all their
// lanes share one entry of the orbit. A sample that needs any other step within a segment leaves the pack, advances
// loose to the start of a later segment, and waits for the sweep. After a rebase, that is the next sweep.

// Without its tests a short iteration needs few registers, and more vectors to hide its latency.
#define UNTESTED_WAYS (SHORT_LINE ? 2 * WAYS : WAYS)
#define TILE (LANES * UNTESTED_WAYS)
#define EACH_WAY UNROLLED for (int w = 0; w < UNTESTED_WAYS; ++w) if (w < ways)
#define NOWHERE INT_MAX
#define STORE_IF(mask, value, pointer) STORE((mask) ? (value) : LOAD(pointer), pointer)

// A lane's sign bit stays set while each `a` is at least its `b`. An AND of comparisons costs nothing more where they
// can be masked. Elsewhere Clang repacks each, so the sign of a difference is quicker.
#if defined(__AVX512F__)
#define AT_LEAST(a, b) ((a) >= (b))
#else
#define AT_LEAST(a, b) (~AS(COUNT, (a) - (b)))
#endif

typedef struct {
    REAL re[TANGENTS > 0 ? STRIP + TILE : 1], im[TANGENTS > 0 ? STRIP + TILE : 1];
} point_parts;

typedef struct {
    sample samples[STRIP];
    int waits_at[STRIP];  // the sample's `m`; NOWHERE if it is loose, packed or finished
    uint places[STRIP];   // in the band
    int size, unfinished;
    int loose[STRIP], loose_count;  // the samples that are neither packed nor waiting
    int m, next_wait;               // the sweep's place, and the first one after it where a sample waits

    // The pack. Lanes beyond `packed` hold stale numbers.
    __attribute__((aligned(64))) REAL re[STRIP + TILE], im[STRIP + TILE], c_re[STRIP + TILE], c_im[STRIP + TILE];
    COUNT ends[STRIP + TILE];  // the `m` at which a sample reaches the limit
    point_parts tangents[TANGENT_ROOM];
    int members[STRIP + TILE];
    int packed;
} sweep;

// Advances the loose samples until each waits or is finished, or the budget is spent. They step in turns: a step is a
// long chain of latencies, which a processor overlaps with the next sample's, and neighbours take the same branches.
INLINE void advance_loose(sweep* s, bool must_step, const band* b, const tables* t, int* budget) {
    int count = s->loose_count;
    do {
        int going = 0;
        for (int i = 0; i < count; ++i) {
            const int member = s->loose[i];
            sample* const own = s->samples + member;
            const outcome next = take_step(own, t, must_step);
            if (next == GOES_ON) {
                s->loose[going++] = member;
            } else if (next == WAITS) {
                s->waits_at[member] = own->m;
                if (own->m >= s->m) s->next_wait = min(s->next_wait, own->m);
            } else {
                store(own, b, s->places[member], true, t->limit);
                own->m = FINISHED;
                --s->unfinished;
            }
        }
        count = going;
        must_step = false;
        *budget -= count;
    } while (count != 0 && *budget > 0);
    s->loose_count = 0;
}

// Brings the sample in a lane of the pack up to date.
INLINE void unpack(sweep* s, int lane) {
    sample* const own = s->samples + s->members[lane];
    own->dz.re = s->re[lane];
    own->dz.im = s->im[lane];
    EACH_TANGENT TANGENT(own, i) = (floatexp){s->tangents[i].re[lane], s->tangents[i].im[lane], 0};
    own->n += s->m - own->m;
    own->m = s->m;
}

// Packs the samples that wait at the sweep's place.
INLINE void pack_waiting(sweep* s, int limit) {
    const int m = s->m;
    int packed = s->packed;
    VECTOR(int) next = NOWHERE;
    for (int first = 0; first < s->size; first += LANES) {
        const VECTOR(int) at = LOAD(s->waits_at + first);
        next = (at > m) & (at < next) ? at : next;
        for (uint here = LANE_BITS(at == m); here != 0; here &= here - 1, ++packed) {
            const int member = first + LOWEST_BIT(here);
            const sample* own = s->samples + member;
            EACH_TANGENT {
                s->tangents[i].re[packed] = TANGENT(own, i).re;
                s->tangents[i].im[packed] = TANGENT(own, i).im;
            }
            s->re[packed] = own->dz.re;
            s->im[packed] = own->dz.im;
            s->c_re[packed] = own->c_re;
            s->c_im[packed] = own->c_im;
            s->ends[packed] = m + (limit - own->n);
            s->members[packed] = member;
            s->waits_at[member] = NOWHERE;
        }
    }
    int lanes[LANES];
    STORE(next, lanes);
    s->next_wait = NOWHERE;
    UNROLLED for (int i = 0; i < LANES; ++i) s->next_wait = min(s->next_wait, lanes[i]);
    s->packed = packed;
}

// Some lanes of the pack, in registers.
typedef struct {
    plain_state now[UNTESTED_WAYS];
    point dc[UNTESTED_WAYS];
    integers stays[UNTESTED_WAYS];  // the sign bit is set while a lane needs no other step than plain iterations
} tile;

INLINE void load_tile(tile* own, const sweep* s, int first, int ways) {
    EACH_WAY {
        const int at = first + w * LANES;
        own->now[w].dz = (point){LOAD(s->re + at), LOAD(s->im + at)};
        EACH_TANGENT own->now[w].tangents[i] = (point){LOAD(s->tangents[i].re + at), LOAD(s->tangents[i].im + at)};
        own->dc[w] = (point){LOAD(s->c_re + at), LOAD(s->c_im + at)};
        own->stays[w] = LOAD(s->ends + at) >= (COUNT)s->m + SEGMENT;
    }
}

INLINE void store_staying(const tile* own, sweep* s, int first, int ways) {
    EACH_WAY {
        const int at = first + w * LANES;
        STORE_IF(own->stays[w], own->now[w].dz.re, s->re + at);
        STORE_IF(own->stays[w], own->now[w].dz.im, s->im + at);
        EACH_TANGENT {
            STORE_IF(own->stays[w], own->now[w].tangents[i].re, s->tangents[i].re + at);
            STORE_IF(own->stays[w], own->now[w].tangents[i].im, s->tangents[i].im + at);
        }
    }
}

// Whether all of a tile's first `count` lanes stay.
INLINE bool all_stay(const tile* own, int count, int ways) {
    integers leaves = 0;
    EACH_WAY leaves |= (own->stays[w] >= 0) & (LANE_NUMBERS(COUNT) < count - w * LANES);
    return !ANY(leaves);
}

INLINE void iterate_tile(tile* own, const tables* t, int m, int ways, bool is_tested) {
    const REAL unit = as_plain(unit_of(t, 0)).re;
    UNROLLED_IF_SHORT for (int step = 0; step < SEGMENT; ++step) {
        global const plain_entry* e = t->plain + m + step;
        const int line = line_at(t, m + step);
        EACH_WAY {
            plain_state now = own->now[w];
            now.reference = (point){(reals)e->re, (reals)e->im};
            now.fold = t->folds + FOLDS * (m + step);
            if (is_tested) {
                const reals difference = norm(now.dz), z_norm = norm(plus(now.reference, now.dz));
                own->stays[w] &= AT_LEAST(difference, e->min_norm) & AT_LEAST(4, z_norm) &
                                 AT_LEAST(z_norm, difference * POWER_OF_TWO(2 * REBASE));
                if (LEAST_NORM != 0) own->stays[w] &= AT_LEAST(z_norm, POWER_OF_TWO(LEAST_NORM));
            }
            own->now[w] = iterate_plain(now, own->dc[w], unit, line, is_tested);
        }
    }
}

// Takes a tile through the segment, if the segment's bounds show that none of its iterations needs a test.
INLINE bool iterate_untested(sweep* s, int first, const tables* t) {
    const int ways = UNTESTED_WAYS;
    const segment_entry bounds = t->segments[s->m / SEGMENT];
    const REAL least = max(bounds.min_norm, t->plain[s->m].min_norm);
    tile own;
    load_tile(&own, s, first, ways);
    EACH_WAY own.stays[w] &= AT_LEAST(norm(own.now[w].dz), least) & AT_LEAST(bounds.max_norm, norm(own.now[w].dz));
    if (!all_stay(&own, s->packed - first, ways)) return false;
    iterate_tile(&own, t, s->m, ways, false);
    EACH_WAY own.stays[w] &= AT_LEAST(norm(own.now[w].dz), bounds.min_norm);
    if (!all_stay(&own, s->packed - first, ways)) return false;
    store_staying(&own, s, first, ways);
    return true;
}

// Takes WAYS vectors through the segment. Gives a bit for each lane that needs another step on the way, and leaves
// those at its start.
INLINE ulong iterate_tested(sweep* s, int first, const tables* t) {
    const int ways = WAYS;
    tile own;
    load_tile(&own, s, first, ways);
    iterate_tile(&own, t, s->m, ways, true);
    store_staying(&own, s, first, ways);
    ulong bits = 0;
    EACH_WAY bits |= (ulong)LANE_BITS(own.stays[w] >= 0) << w * LANES;
    return bits;
}

// Lets a lane's sample loose, and moves the pack's last into the gap.
INLINE void leave_pack(sweep* s, int lane) {
    const int last = --s->packed;
    unpack(s, lane);
    s->loose[s->loose_count++] = s->members[lane];
    s->re[lane] = s->re[last];
    s->im[lane] = s->im[last];
    s->c_re[lane] = s->c_re[last];
    s->c_im[lane] = s->c_im[last];
    s->ends[lane] = s->ends[last];
    s->members[lane] = s->members[last];
    EACH_TANGENT {
        s->tangents[i].re[lane] = s->tangents[i].re[last];
        s->tangents[i].im[lane] = s->tangents[i].im[last];
    }
}

// Takes the whole pack through the segment. It goes from the last lane down, so that the last can fill a gap.
INLINE void sweep_segment(sweep* s, const tables* t, int* budget) {
    const int part = LANES * WAYS;
    const bool is_whole = s->m + SEGMENT <= last_of(t, s->m);
    for (int start = (s->packed - 1) / TILE * TILE; start >= 0; start -= TILE) {
        *budget -= SEGMENT;
        if (is_whole && iterate_untested(s, start, t)) continue;
        for (int first = (min(s->packed, start + TILE) - 1) / part * part; first >= start; first -= part) {
            ulong leaving = is_whole ? iterate_tested(s, first, t) : ~0UL;
            leaving &= ~0UL >> (64 - min(s->packed - first, part));
            while (leaving != 0) {
                const int bit = 63 - clz(leaving);
                leaving ^= 1UL << bit;
                leave_pack(s, first + bit);
            }
        }
    }
    s->m += SEGMENT;
}

INLINE void run_strip(const band* b, const tables* t, uint first, uint end, int budget) {
    sweep s;
    s.size = s.unfinished = s.loose_count = end - first;
    s.m = 1;
    s.packed = 0;
    s.next_wait = NOWHERE;
    for (int i = 0; i < s.size + TILE; ++i) s.ends[i] = s.re[i] = s.im[i] = s.c_re[i] = s.c_im[i] = 0;
    EACH_TANGENT {
        for (int lane = 0; lane < s.size + TILE; ++lane) s.tangents[i].re[lane] = s.tangents[i].im[lane] = 0;
    }
    for (int i = 0; i < s.size || i % LANES != 0; ++i) s.waits_at[i] = NOWHERE;
    for (int i = 0; i < s.size; ++i) {
        s.loose[i] = i;
        load(s.samples + i, b, t, s.places[i] = place_of(b, first + i));
    }

    for (bool left_pack = false;; left_pack = true) {
        if (s.loose_count != 0) advance_loose(&s, left_pack, b, t, &budget);
        if (s.unfinished == 0 || budget <= 0) break;
        if (s.packed == 0) s.m = s.next_wait = s.next_wait == NOWHERE ? 1 : s.next_wait;
        if (s.m == s.next_wait) pack_waiting(&s, t->limit);
        if (s.packed != 0) sweep_segment(&s, t, &budget);
    }

    for (int lane = 0; lane < s.packed; ++lane) unpack(&s, lane);
    if (s.unfinished == 0) return;
    uint slot = atomic_add(b->unfinished_count, s.unfinished);
    for (int i = 0; i < s.size; ++i) {
        if (s.samples[i].m == FINISHED) continue;
        store(s.samples + i, b, s.places[i], false, t->limit);
        b->unfinished[slot++] = s.places[i];
    }
}
