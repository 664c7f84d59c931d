// An atomic instruction takes a hundred cycles when cores contend for a line. So in the CPU shape a work-item combines
// its terms for an element in a direct-mapped table, and applies the total when it needs the slot for another element,
// or ends. A term that finds no slot waits in a queue while its element's line is fetched, and is then applied. An
// element gets a slot only if two such terms come close together: a table that serves half of the terms is slower than
// none, because its branches cannot be predicted.
//
// DEFERRED(X)  X(number, stored type, kind, detail) for each such array. The kind INTEGER has the suffix of its
//              operation as the detail, and SUM has the tag of its type.

#define SLOTS 4096
#define RECENT_BITS 8
#define BATCH 16  // terms that leave the queue together, at least LANES
#define QUEUED (4 * BATCH)

// The term that changes nothing.
#define LARGEST(stored) ((stored)-1 < 0 ? (stored)(~0UL >> (65 - 8 * sizeof(stored))) : (stored)-1)
#define NEUTRAL_add(stored) 0
#define NEUTRAL_min(stored) LARGEST(stored)
#define NEUTRAL_max(stored) ~LARGEST(stored)
#define NEUTRAL_and(stored) (stored) - 1
#define NEUTRAL_or(stored) 0
#define NEUTRAL_xor(stored) 0

#define TOTAL_INTEGER(stored) stored
#define TARGET_INTEGER(stored) global stored*
#define WORDS_INTEGER 1
#define START_INTEGER(number) START(number)
#define NOTHING_INTEGER(stored, suffix) NEUTRAL##suffix(stored)
#define JOINED_INTEGER(suffix) UPDATED##suffix(total, term)
#define APPLY_INTEGER(number, stored, suffix)                                                                          \
    if (total != NEUTRAL##suffix(stored)) ATOMIC(stored, suffix)(table->target + place, total)

#define TOTAL_SUM(stored) Sum
#define TARGET_SUM(stored) global ulong*
#define WORDS_SUM SUM_WORDS
#define START_SUM(number) sums##number
#define NOTHING_SUM(stored, tag) 0
#define JOINED_SUM(tag) merged(total, term, fault)
#define APPLY_SUM(number, stored, tag)                                                                                 \
    if (!is_empty(total)) add_sum##number(table->target, table->length, place, total, fault)

#if defined(__x86_64__) && !defined(__SPIR__)
#define FETCH_TO_WRITE(place) __asm__("prefetchw (%0)" : : "r"((size_t)(place)))
#else
#define FETCH_TO_WRITE(place) prefetch(place, 1)
#endif

#define DEFINE_DEFERRED(number, stored, kind, detail)                                                                  \
    struct Table##number {                                                                                             \
        TARGET_##kind(stored) target;                                                                                  \
        long length;                                                                                                   \
        uint head, tail;                                                                                               \
        Index places[SLOTS], recent[1 << RECENT_BITS], queued_places[QUEUED]; /* -1 for none */                        \
        TOTAL_##kind(stored) totals[SLOTS], queued_terms[QUEUED];                                                      \
    };                                                                                                                 \
    INLINE TOTAL_##kind(stored) nothing##number(void) {                                                                \
        return NOTHING_##kind(stored, detail);                                                                         \
    }                                                                                                                  \
    INLINE void apply##number(const struct Table##number* table, Index place, TOTAL_##kind(stored) total,              \
                              global struct Fault* fault) {                                                            \
        APPLY_##kind(number, stored, detail);                                                                          \
    }                                                                                                                  \
    LANE_BY_LANE void free_slot##number(struct Table##number* table, Index slot, global struct Fault* fault) {         \
        apply##number(table, table->places[slot], table->totals[slot], fault);                                         \
        table->totals[slot] = nothing##number();                                                                       \
    }                                                                                                                  \
    INLINE void add_to_slot##number(struct Table##number* table, Index slot, TOTAL_##kind(stored) term,                \
                                    global struct Fault* fault) {                                                      \
        const TOTAL_##kind(stored) total = table->totals[slot];                                                        \
        table->totals[slot] = JOINED_##kind(detail);                                                                   \
    }                                                                                                                  \
    INLINE void enqueue##number(struct Table##number* table, Index place, TOTAL_##kind(stored) term,                   \
                                global struct Fault* fault) {                                                          \
        if (table->places[place & (SLOTS - 1)] == place) {                                                             \
            add_to_slot##number(table, place&(SLOTS - 1), term, fault);                                                \
            return;                                                                                                    \
        }                                                                                                              \
        FETCH_TO_WRITE(table->target + WORDS_##kind * (long)place);                                                    \
        if (WORDS_##kind > 1) FETCH_TO_WRITE(table->target + WORDS_##kind * (place + 1L) - 1);                         \
        const uint end = table->tail++ % QUEUED;                                                                       \
        table->queued_places[end] = place, table->queued_terms[end] = term;                                            \
    }                                                                                                                  \
    INLINE void defer##number(struct Table##number* table, Index place, TOTAL_##kind(stored) term,                     \
                              global struct Fault* fault) {                                                            \
        const uint hash = (uint)place * 2654435769U >> (32 - RECENT_BITS);                                             \
        if (table->recent[hash] != place) {                                                                            \
            table->recent[hash] = place;                                                                               \
            apply##number(table, place, term, fault);                                                                  \
            return;                                                                                                    \
        }                                                                                                              \
        const Index slot = place & (SLOTS - 1);                                                                        \
        if (table->places[slot] != place && table->places[slot] >= 0) free_slot##number(table, slot, fault);           \
        table->places[slot] = place;                                                                                   \
        add_to_slot##number(table, slot, term, fault);                                                                 \
    }                                                                                                                  \
    LANE_BY_LANE void dequeue##number(struct Table##number* table, uint count, global struct Fault* fault) {           \
        const uint head = table->head;                                                                                 \
        table->head += count;                                                                                          \
        for (uint i = head; i != head + count; ++i)                                                                    \
            defer##number(table, table->queued_places[i % QUEUED], table->queued_terms[i % QUEUED], fault);            \
    }                                                                                                                  \
    /* Comes after each vector's terms. */                                                                             \
    INLINE void make_room##number(struct Table##number* table, global struct Fault* fault) {                           \
        if (table->tail - table->head >= 2 * BATCH) dequeue##number(table, BATCH, fault);                              \
    }
DEFERRED(DEFINE_DEFERRED)

#define EACH_SLOT(number) for (Index slot = 0; slot < min(length##number, (long)SLOTS); ++slot)
#define DECLARE_DEFERRED(number, stored, kind, detail)                                                                 \
    struct Table##number deferred##number;                                                                             \
    deferred##number.target = START_##kind(number), deferred##number.length = length##number;                          \
    deferred##number.head = deferred##number.tail = 0;                                                                 \
    for (int i = 0; i < 1 << RECENT_BITS; ++i) deferred##number.recent[i] = -1;                                        \
    EACH_SLOT(number)                                                                                                  \
    deferred##number.places[slot] = length##number <= SLOTS ? slot : -1,                                               \
    deferred##number.totals[slot] = nothing##number();
#define APPLY_DEFERRED(number, stored, kind, detail)                                                                   \
    dequeue##number(&deferred##number, deferred##number.tail - deferred##number.head, fault);                          \
    EACH_SLOT(number) if (deferred##number.places[slot] >= 0) free_slot##number(&deferred##number, slot, fault);
#define TAKE_DEFERRED(number, stored, kind, detail) struct Table##number *deferred##number,
#define PASS_DEFERRED(number, stored, kind, detail) &deferred##number,
