// An atomic instruction takes a hundred cycles when cores contend for a line. So in the CPU shape a work-item combines
// its terms for an element in a direct-mapped table, and applies the total when it needs the slot for another element,
// or ends. An element's first term is applied at once, and only names the slot: in a long array a second may never
// come, and the element's line has been fetched ahead.
//
// DEFERRED(X)  X(number, stored type, kind, detail) for each such array. The kind INTEGER has the suffix of its
//              operation as the detail, and SUM has the tag of its type.

#define SLOTS 4096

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
        Index places[SLOTS]; /* inverted while the slot only has the name */                                           \
        TOTAL_##kind(stored) totals[SLOTS];                                                                            \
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
    /* For all lanes at once, since nothing overlaps an atomic instruction. */                                         \
    INLINE void prepare##number(struct Table##number* table, Index place) {                                            \
        if (table->places[place & (SLOTS - 1)] == place) return;                                                       \
        FETCH_TO_WRITE(table->target + WORDS_##kind * (long)place);                                                    \
        if (WORDS_##kind > 1) FETCH_TO_WRITE(table->target + WORDS_##kind * (place + 1L) - 1);                         \
    }                                                                                                                  \
    INLINE void defer##number(struct Table##number* table, Index place, TOTAL_##kind(stored) term,                     \
                              global struct Fault* fault) {                                                            \
        const Index slot = place & (SLOTS - 1), known = table->places[slot];                                           \
        if (known == place || known == ~place) {                                                                       \
            table->places[slot] = place;                                                                               \
            add_to_slot##number(table, slot, term, fault);                                                             \
            return;                                                                                                    \
        }                                                                                                              \
        if (known >= 0) free_slot##number(table, slot, fault);                                                         \
        table->places[slot] = ~place;                                                                                  \
        apply##number(table, place, term, fault);                                                                      \
    }
DEFERRED(DEFINE_DEFERRED)

#define EACH_SLOT(number) for (Index slot = 0; slot < min(length##number, (long)SLOTS); ++slot)
#define DECLARE_DEFERRED(number, stored, kind, detail)                                                                 \
    struct Table##number deferred##number;                                                                             \
    deferred##number.target = START_##kind(number), deferred##number.length = length##number;                          \
    EACH_SLOT(number)                                                                                                  \
    deferred##number.places[slot] = length##number <= SLOTS ? slot : ~slot,                                            \
    deferred##number.totals[slot] = nothing##number();
#define APPLY_DEFERRED(number, stored, kind, detail)                                                                   \
    EACH_SLOT(number) if (deferred##number.places[slot] >= 0) free_slot##number(&deferred##number, slot, fault);
#define TAKE_DEFERRED(number, stored, kind, detail) struct Table##number *deferred##number,
#define PASS_DEFERRED(number, stored, kind, detail) &deferred##number,
