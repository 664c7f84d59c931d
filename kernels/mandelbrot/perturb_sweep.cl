// The part of perturb.cl that runs a strip of samples in vectors. It sweeps along the reference orbit, a segment at a
// time, with all the samples that make plain iterations there packed side by side. So vectors are full, and all their
// lanes share one entry of the orbit. A sample that needs any other step within a segment leaves the pack, advances
// alone to the start of a later segment, and waits for the sweep. After a rebase, that is the next sweep.

#define TILE (LANES * WAYS)
#define EACH_WAY UNROLLED for (int w = 0; w < WAYS; ++w)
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
    int waits_at[STRIP];  // the sample's `m`; NOWHERE if it is in the pack or finished
    uint places[STRIP];   // in the band
    int size, unfinished;
    int m, next_wait;  // the sweep's place, and the first one after it where a sample waits

    // The pack. Lanes beyond `packed` hold stale numbers.
    __attribute__((aligned(64))) REAL re[STRIP + TILE], im[STRIP + TILE], c_re[STRIP + TILE], c_im[STRIP + TILE];
    COUNT ends[STRIP + TILE];  // the `m` at which a sample reaches the limit
    point_parts tangents[TANGENT_ROOM];
    int members[STRIP + TILE];
    int packed;
} sweep;

// Gives `waits_at` for a sample that has advanced alone.
INLINE int advance_alone(sweep* s, int i, sample own, bool must_step, const band* b, const tables* t, int* budget) {
    if (advance(&own, t, budget, must_step)) {
        store(&own, b, s->places[i], true, t->limit);
        --s->unfinished;
        s->samples[i].m = FINISHED;
        return NOWHERE;
    }
    s->samples[i] = own;
    return own.m;
}

// The sample in a lane of the pack.
INLINE sample unpacked(const sweep* s, int lane) {
    sample own = s->samples[s->members[lane]];
    own.dz.re = s->re[lane];
    own.dz.im = s->im[lane];
    EACH_TANGENT TANGENT(&own, i) = (floatexp){s->tangents[i].re[lane], s->tangents[i].im[lane], 0};
    own.n += s->m - own.m;
    own.m = s->m;
    return own;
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

// Takes a tile of the pack through the segment. Gives a bit for each lane that needs another step on the way, and
// leaves those at its start.
INLINE ulong iterate_segment(sweep* s, int first, const tables* t) {
    plain_state now[WAYS];
    point dc[WAYS];
    integers stays[WAYS];
    const int m = s->m;
    const REAL unit = as_plain(unit_of(t, 0)).re;
    EACH_WAY {
        const int at = first + w * LANES;
        now[w].dz = (point){LOAD(s->re + at), LOAD(s->im + at)};
        EACH_TANGENT now[w].tangents[i] = (point){LOAD(s->tangents[i].re + at), LOAD(s->tangents[i].im + at)};
        dc[w] = (point){LOAD(s->c_re + at), LOAD(s->c_im + at)};
        stays[w] = LOAD(s->ends + at) >= (COUNT)m + SEGMENT;
    }
    UNROLLED_IF_SHORT for (int step = 0; step < SEGMENT; ++step) {
        global const plain_entry* e = t->plain + m + step;
        const int line = line_at(t, m + step);
        EACH_WAY {
            now[w].reference = (point){(reals)e->re, (reals)e->im};
            now[w].fold = t->folds + FOLDS * (m + step);
            const reals difference = norm(now[w].dz), z_norm = norm(plus(now[w].reference, now[w].dz));
            stays[w] &= AT_LEAST(difference, e->min_norm) & AT_LEAST(4, z_norm) &
                        AT_LEAST(z_norm, difference * POWER_OF_TWO(2 * REBASE));
            if (LEAST_NORM != 0) stays[w] &= AT_LEAST(z_norm, POWER_OF_TWO(LEAST_NORM));
            now[w] = iterate_plain(now[w], dc[w], unit, line);
        }
    }
    ulong bits = 0;
    EACH_WAY {
        const int at = first + w * LANES;
        STORE_IF(stays[w], now[w].dz.re, s->re + at);
        STORE_IF(stays[w], now[w].dz.im, s->im + at);
        EACH_TANGENT {
            STORE_IF(stays[w], now[w].tangents[i].re, s->tangents[i].re + at);
            STORE_IF(stays[w], now[w].tangents[i].im, s->tangents[i].im + at);
        }
        bits |= (ulong)LANE_BITS(stays[w] >= 0) << w * LANES;
    }
    return bits;
}

// Takes the whole pack through the segment. It goes from the last lane down, so that the last can fill a gap.
INLINE void sweep_segment(sweep* s, const band* b, const tables* t, int* budget) {
    for (int first = (s->packed - 1) / TILE * TILE; first >= 0; first -= TILE) {
        *budget -= SEGMENT;
        ulong leaving = s->m + SEGMENT <= last_of(t, s->m) ? iterate_segment(s, first, t) : ~0UL;
        leaving &= ~0UL >> (64 - min(s->packed - first, TILE));
        while (leaving != 0) {
            const int bit = 63 - clz(leaving), lane = first + bit, member = s->members[lane], last = --s->packed;
            leaving ^= 1UL << bit;
            const int at = s->waits_at[member] = advance_alone(s, member, unpacked(s, lane), true, b, t, budget);
            if (at > s->m) s->next_wait = min(s->next_wait, at);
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
    }
    s->m += SEGMENT;
}

INLINE void run_strip(const band* b, const tables* t, uint first, uint end, int budget) {
    sweep s;
    s.size = s.unfinished = end - first;
    s.packed = 0;
    s.next_wait = NOWHERE;
    for (int i = 0; i < s.size + TILE; ++i) s.ends[i] = s.re[i] = s.im[i] = s.c_re[i] = s.c_im[i] = 0;
    EACH_TANGENT {
        for (int lane = 0; lane < s.size + TILE; ++lane) s.tangents[i].re[lane] = s.tangents[i].im[lane] = 0;
    }
    for (int i = s.size; i % LANES != 0; ++i) s.waits_at[i] = NOWHERE;
    for (int i = 0; i < s.size; ++i) {
        sample own;
        load(&own, b, t, s.places[i] = place_of(b, first + i));
        s.waits_at[i] = advance_alone(&s, i, own, false, b, t, &budget);
    }

    while (s.unfinished != 0 && budget > 0) {
        if (s.packed == 0) s.m = s.next_wait = s.next_wait == NOWHERE ? 1 : s.next_wait;
        if (s.m == s.next_wait) pack_waiting(&s, t->limit);
        if (s.packed != 0) sweep_segment(&s, b, t, &budget);
    }

    for (int lane = 0; lane < s.packed; ++lane) s.samples[s.members[lane]] = unpacked(&s, lane);
    if (s.unfinished == 0) return;
    uint slot = atomic_add(b->unfinished_count, s.unfinished);
    for (int i = 0; i < s.size; ++i) {
        if (s.samples[i].m == FINISHED) continue;
        store(s.samples + i, b, s.places[i], false, t->limit);
        b->unfinished[slot++] = s.places[i];
    }
}
