// The part of perturb.cl that runs a strip of samples in vectors.

#define SLOTS (LANES * WAYS)
#define EACH_WAY UNROLLED for (int w = 0; w < WAYS; ++w)
#define EMPTY (-1)

typedef VECTOR(REAL) reals;
#if DOUBLE
typedef VECTOR(long) masks;
#else
typedef VECTOR(int) masks;
#endif

// `what(i)` for each of a vector's lanes, from `i` on.
#define GATHER(what, i) ((reals)(PASTE(LIST, LANES)(what, i)))
#define LIST2(what, i) what(i), what(i + 1)
#define LIST4(what, i) LIST2(what, i), LIST2(what, i + 2)
#define LIST8(what, i) LIST4(what, i), LIST4(what, i + 4)
#define LIST16(what, i) LIST8(what, i), LIST8(what, i + 8)

// What the vectors need of the slots. An empty slot is NaN, which meets no condition, and shares another's place.
typedef struct {
    REAL re[SLOTS], im[SLOTS], c_re[SLOTS], c_im[SLOTS];
    int m[SLOTS];
} lanes;

// Makes plain iterations, at most `most`, until some slot needs another move. Gives their number, and sets a bit of
// `waiting` for each such slot.
INLINE int sprint(lanes* l, global const plain_entry* plain, int most, uint* waiting) {
    reals dz_re[WAYS], dz_im[WAYS];
    global const plain_entry* entries[SLOTS];
    EACH_WAY {
        dz_re[w] = LOAD(l->re + w * LANES);
        dz_im[w] = LOAD(l->im + w * LANES);
    }
    UNROLLED for (int i = 0; i < SLOTS; ++i) entries[i] = plain + l->m[i];

#define REFERENCE_RE(i) entries[i][steps].x
#define REFERENCE_IM(i) entries[i][steps].y
#define GATE(i) entries[i][steps].z
    masks stops[WAYS];
    long steps = 0;
    for (;; ++steps) {
        reals factor_re[WAYS], factor_im[WAYS];
        masks any_stops = 0;
        EACH_WAY {
            const reals reference_re = GATHER(REFERENCE_RE, w * LANES), reference_im = GATHER(REFERENCE_IM, w * LANES);
            const reals re = reference_re + dz_re[w], im = reference_im + dz_im[w];
            const reals difference = dz_re[w] * dz_re[w] + dz_im[w] * dz_im[w], norm = re * re + im * im;
            stops[w] =
                (difference < GATHER(GATE, w * LANES)) | (norm > 4) | (norm < difference * POWER_OF_TWO(2 * REBASE));
            any_stops |= stops[w];
            factor_re[w] = re + reference_re;
            factor_im[w] = im + reference_im;
        }
        if (ANY(any_stops) || steps == most) break;
        EACH_WAY {
            const reals re = (factor_re[w] * dz_re[w] - factor_im[w] * dz_im[w]) + LOAD(l->c_re + w * LANES);
            dz_im[w] = (factor_re[w] * dz_im[w] + factor_im[w] * dz_re[w]) + LOAD(l->c_im + w * LANES);
            dz_re[w] = re;
        }
    }

    masks bits = 0;
    EACH_WAY {
        STORE(dz_re[w], l->re + w * LANES);
        STORE(dz_im[w], l->im + w * LANES);
        bits |= stops[w] & ((masks)1 << ((masks)(PASTE(COUNT_TO_, LANES)) + w * LANES));
    }
    *waiting = PASTE(FOLD, LANES)(|, bits);
    return steps;
}

// Gives the number of samples that are left unfinished.
INLINE uint run_strip(const band* b, const tables* t, uint next, uint end, int budget) {
    sample slots[SLOTS];
    int owners[SLOTS];
    lanes l;
    for (int i = 0; i < SLOTS; ++i) owners[i] = EMPTY;

    const uint all = 0xffffffffu >> (32 - SLOTS);
    uint occupied = 0;
    for (uint waiting = all; budget > 0;) {
        for (; waiting != 0; waiting &= waiting - 1) {
            const int i = 31 - clz(waiting & -waiting);
            while (owners[i] != EMPTY || next < end) {
                if (owners[i] == EMPTY) {
                    if (b->places[next++] == FINISHED) continue;
                    owners[i] = next - 1;
                    load(slots + i, b, owners[i]);
                }
                sample s = slots[i];
                const bool finished = serve(&s, t, &budget);
                slots[i] = s;
                if (!finished) break;
                store(&s, b, owners[i], true, t->limit);
                owners[i] = EMPTY;
            }
            if (owners[i] == EMPTY) {
                occupied &= ~(1u << i);
                l.re[i] = l.im[i] = l.c_re[i] = l.c_im[i] = NAN;
            } else {
                occupied |= 1u << i;
                l.re[i] = slots[i].dz.re;
                l.im[i] = slots[i].dz.im;
                l.c_re[i] = slots[i].c_re;
                l.c_im[i] = slots[i].c_im;
            }
        }
        if (occupied == 0 || budget <= 0) break;

        const int some_place = slots[31 - clz(occupied)].m;
        int most = budget;
        UNROLLED for (int i = 0; i < SLOTS; ++i) {
            l.m[i] = occupied >> i & 1 ? slots[i].m : some_place;
            if (occupied >> i & 1) most = min(most, t->limit - slots[i].n);
        }
        const int steps = sprint(&l, t->plain, most, &waiting);
        if (steps == most) waiting = all;
        budget -= steps;
        UNROLLED for (int i = 0; i < SLOTS; ++i) {
            if (!(occupied >> i & 1)) continue;
            slots[i].dz.re = l.re[i];
            slots[i].dz.im = l.im[i];
            slots[i].n += steps;
            slots[i].m += steps;
        }
    }

    uint left = popcount(occupied);
    for (int i = 0; i < SLOTS; ++i) {
        if (owners[i] != EMPTY) store(slots + i, b, owners[i], false, t->limit);
    }
    for (; next < end; ++next) left += b->places[next] != FINISHED;
    return left;
}
