// Runs soups until they settle, and lists their ash. A work-item has a slot with one soup at a time, and takes the next
// when that has ended. Each pass of its loop takes one tile through one round, so the work-items of a GPU stay together
// however different their soups are. A soup that does not fit the limits in parameters.cl is left to the host.
//
// The defines are those of window.cl and life/rule.cl.

#include "census/ash.cl"
#include "census/ships.cl"
#include "census/soup.cl"

// The costs of the rarer work, in steps.
#define STEPS_TO_START 16
#define STEPS_TO_TRY_SHIP 4

// Brent's search for a cycle (BIT 20, 1980), on hashes. Returns the period in rounds, or 0.
INLINE int period_so_far(arena* a) {
    census_state* const s = &a->s;
    if (s->rows_next == 0) return 1;
    const int since = s->round - s->saved_round;
    const bool saves = since >= clamp(s->round / 4, 64, (int)CENSUS_MAX_PERIOD);
    if (!saves && (s->changes != s->saved_changes || s->saved_round == 0)) return 0;
    const ulong contents = hash_of_cells(a);
    if (s->saved_round != 0 && contents == s->saved_contents && since <= CENSUS_MAX_PERIOD) return since;
    if (saves) {
        s->saved_round = s->round;
        s->saved_changes = s->changes;
        s->saved_contents = contents;
    }
    return 0;
}

// For one more period, every tile records its envelope.
INLINE void begin_tracing(arena* a, int period) {
    a->s.stage = TRACING;
    a->s.period = period;
    a->s.tracing_since = a->s.round;
    ROLLED for (int y = a->s.extent.y0 - 1; y <= a->s.extent.y1 + 1; ++y) {
        const ulong near = a->slot->occupied[y - 1] | a->slot->occupied[y] | a->slot->occupied[y + 1];
        a->slot->awake[side_of(a)][y] |= near << 1 | near | near >> 1;
        a->s.rows_next |= (ulong)(near != 0) << y;
    }
}

INLINE void begin_listing(arena* a) {
    const bool came_back = a->s.period == 1 ? a->s.rows_next == 0 : hash_of_cells(a) == a->s.saved_contents;
    a->s.stage = came_back && ships_have_left(a, a->s.tracing_since) ? LISTING : ABANDONED;
    a->s.next_tile = 1;
    a->s.length = RECORD_HEADER_WORDS;
    ROLLED for (uint i = 0; i < a->s.ships; ++i) list_ship(a, a->slot->ships + i);
}

// Returns its cost in steps.
INLINE uint end_round(arena* a) {
    census_state* const s = &a->s;
    const uint cost = 1 + s->ships / 4 + s->entered * STEPS_TO_TRY_SHIP;
    ++s->round;
    if (s->stage == TRACING) {
        if (s->round == s->tracing_since + s->period) begin_listing(a);
    } else {
        const uint ships = s->ships;
        ROLLED for (uint i = 0; i < s->entered; ++i)
            take_ship(a, a->slot->entered[i] % ARENA, a->slot->entered[i] / ARENA);
        const bool has_taken = s->ships != ships;
        if (put_back_ships(a) || has_taken) s->saved_contents = 0;
        if (s->rows_next != 0) s->last_busy = s->round;
        const int period = period_so_far(a);
        // Tracing may add a ring of tiles, which the ships must have passed too.
        const cell_box extent = s->extent;
        if (period != 0 && s->stage == RUNNING) {
            s->extent = grown(extent, 1);
            const bool have_left = ships_have_left(a, s->round);
            s->extent = extent;
            if (have_left) begin_tracing(a, period);
        }
    }
    if (s->round > CENSUS_MAX_ROUNDS || s->steps > CENSUS_MAX_STEPS) s->stage = ABANDONED;
    s->entered = s->changes = 0;
    return cost;
}

// Returns false if the output has no room for it in this launch.
INLINE bool deliver(arena* a, global uint* output, uint capacity) {
    const uint length = a->s.length, start = OUTPUT_HEADER_WORDS + atomic_add(output + OUTPUT_RESERVED, length);
    if (start + length > capacity) return false;
    atomic_add(output + OUTPUT_USED, length);
    output[start + RECORD_LENGTH] = length;
    output[start + RECORD_SOUP] = a->s.soup;
    output[start + RECORD_PERIOD] = a->s.period * CENSUS_ROUND;
    output[start + RECORD_SHIPS] = a->s.ships;
    output[start + RECORD_SETTLED] = (a->s.period == 1 ? a->s.last_busy : a->s.tracing_since) * CENSUS_ROUND;
    ROLLED for (uint i = RECORD_HEADER_WORDS; i < length; ++i) output[start + i] = a->slot->record[i];
    return true;
}

// What remains to be done with a soup that no longer runs. Returns the cost in steps, or 0 if it has to wait.
INLINE uint wind_up(arena* a, global uint* output, uint capacity) {
    census_state* const s = &a->s;
    if (s->stage == LISTING && s->next_tile <= s->tiles) return list_more(a);
    if (s->stage == ABANDONED) {
        s->length = RECORD_HEADER_WORDS;
        s->period = s->ships = s->tracing_since = 0;
    }
    s->stage = DELIVERING;
    if (!deliver(a, output, capacity)) return 0;
    s->stage = VACANT;
    return 1 + s->length / 256;
}

INLINE bool is_running(const arena* a) {
    return a->s.stage == RUNNING || a->s.stage == TRACING;
}

INLINE void begin_round(arena* a) {
    a->s.rows_awake = a->s.rows_next;
    a->s.rows_next = 0;
}

INLINE void step_next_tile(arena* a) {
    census_state* const s = &a->s;
    if (s->row_left == 0) {
        s->row = highest_bit(s->rows_awake);
        s->rows_awake ^= 1UL << s->row;
        s->row_left = a->slot->awake[side_of(a)][s->row];
        a->slot->awake[side_of(a)][s->row] = 0;
    }
    const int x = highest_bit(s->row_left);
    s->row_left ^= 1UL << x;
    ++s->steps;
    step_tile(a, x, s->row, s->stage == TRACING);
}

// Left alone, Intel's compiler takes 32 work-items at a time for PVC, and spills. Its other GPUs, which all have
// images, have half the registers, and there it rightly takes 8.
#if LANES == 1 && defined(cl_intel_required_subgroup_size) && !defined(__IMAGE_SUPPORT__)
#define NARROW __attribute__((intel_reqd_sub_group_size(16)))
#else
#define NARROW
#endif

// `slots` and `taken` are zero before the first launch for a range of soups, and the output's header before each.
kernel NARROW void search(global uint* output, global census_slot* slots, global uint* pools, global uint* taken,
                          global const uchar* seed, global const uint* placements, census_launch parameters) {
    const census_launch job = parameters;
    const size_t number = get_global_id(0);
    if (number >= job.slots) return;
    arena a = {slots[number].state, slots + number, pools + number * (job.tiles + 1) * TILE_STRIDE, job.tiles};

    ROLLED for (int steps = job.steps; steps > 0; --steps) {
        if (a.s.stage == VACANT) {
            const uint soup = atomic_inc(taken);
            if (soup >= job.soups) {
                atomic_dec(taken);
                slots[number].state = a.s;
                return;
            }
            start_soup(&a, soup, &job, seed, placements);
            begin_round(&a);
            steps -= STEPS_TO_START;
        }
        if (!is_running(&a)) {
            const uint cost = wind_up(&a, output, job.capacity);
            if (cost == 0) break;
            steps -= cost;
            continue;
        }
        if ((a.s.row_left | a.s.rows_awake) != 0) step_next_tile(&a);
        if ((a.s.row_left | a.s.rows_awake) == 0 && is_running(&a)) {
            steps -= end_round(&a);
            begin_round(&a);
        }
    }
    slots[number].state = a.s;
    atomic_inc(output + OUTPUT_UNFINISHED);
}
