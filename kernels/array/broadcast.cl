// Evaluates `formula` at places in a piece of the broadcast result, which starts at its element `first`.
//
// INPUTS     an input's detail says what its buffer holds: STREAMED, the piece's own elements; SINGLE, one value;
//            BROADCAST, a whole smaller array; PLACE, nothing, because the input is the element's number
// ARGUMENTS  a list of INPUT(number, tag, detail), for the formula's parameters
// VALUE      the type that holds the formula's result
// LOOPS      whether the formula has loops
// RANK       `layout` holds that many sides of the result, then as many strides for each input

#include "array/elements.cl"

#define SOURCE_PARAMETERS INPUTS(DECLARE_INPUT) global const long* restrict layout, long first
#define SOURCE INPUTS(PASS_INPUT) layout, first

// Places beyond the result's end wrap round, so a last vector that is not full reads no further than the others.
INLINE Index broadcast_place(global const long* layout, int input, Index element) {
    Index place = 0;
    UNROLLED for (int axis = RANK - 1; axis >= 0; --axis) {
        const Index side = (Index)layout[axis];
        place += element % side * (Index)layout[(input + 1) * RANK + axis];
        element /= side;
    }
    return place;
}

LANE_BY_LANE const Index* broadcast_places(global const long* layout, int input, Index first, bool run, Index at,
                                           const Index* places, Index* result) {
    for (int i = 0; i < LANES; ++i) result[i] = broadcast_place(layout, input, first + (run ? at + i : places[i]));
    return result;
}

#define INPUT(number, tag, detail) READ_##detail(number, tag)
#define READ_STREAMED(number, tag) (run ? load_##tag(input##number + at) : gather_##tag(input##number, places, 0))
#define READ_PLACE(number, tag) (first + (run ? (long)at + LANE_NUMBERS(long) : CAST(long, LOAD(places))))
#define READ_SINGLE(number, tag) repeat_##tag(input##number)
#define READ_BROADCAST(number, tag)                                                                                    \
    (!in_one_row                                                                                                       \
         ? gather_##tag(input##number, broadcast_places(layout, number, (Index)first, run, at, places, moved), 0)      \
     : layout[(number + 2) * RANK - 1] != 0                                                                            \
         ? load_##tag(input##number + broadcast_place(layout, number, (Index)first + at))                              \
         : repeat_##tag(input##number + broadcast_place(layout, number, (Index)first + at)))

// At the LANES places from `at` on if they are a `run`, else at `places`.
INLINE VECTOR(VALUE) evaluate(SOURCE_PARAMETERS, bool run, Index at, const Index* places) {
    const Index row = (Index)layout[RANK - 1];
    const bool in_one_row = run && (LANES == 1 || ((Index)first + at) % row + LANES <= row);
    Index moved[LANES];
    return formula(ARGUMENTS);
}

// At the LANES places from `at` on. A loop might never end on the padding, so lanes from `end` on repeat the last
// place.
INLINE VECTOR(VALUE) evaluate_before(SOURCE_PARAMETERS, Index at, Index end) {
#if LOOPS && LANES > 1
    Index places[LANES];
    STORE(min(at + LANE_NUMBERS(INDEX), SPLAT(INDEX, end - 1)), places);
    return evaluate(SOURCE, at + LANES <= end, at, places);
#else
    return evaluate(SOURCE, true, at, 0);
#endif
}
