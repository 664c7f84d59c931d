#pragma once
// Four rows of cells, on which each operator works at once: a vector where the compiler has them, and else an array.

#include <array>
#include <cstdint>

namespace lockstep::life::hashlife {

using WideRow = std::uint64_t;

#if defined(__GNUC__) && !defined(LOCKSTEP_NO_VECTOR_TYPES)

using Rows [[gnu::vector_size(32)]] = WideRow;

template <int... Lanes>
[[gnu::always_inline]] inline void shuffle(const Rows& from, Rows& to) {
    to = __builtin_shufflevector(from, from, Lanes...);
}

#else

struct Rows : std::array<WideRow, 4> {};

#define LOCKSTEP_BY_LANE(op)                                                                                           \
    inline Rows operator op(const Rows& a, const Rows& b) {                                                            \
        return {a[0] op b[0], a[1] op b[1], a[2] op b[2], a[3] op b[3]};                                               \
    }                                                                                                                  \
    inline Rows operator op(const Rows& a, WideRow b) {                                                                \
        return a op Rows{b, b, b, b};                                                                                  \
    }
LOCKSTEP_BY_LANE(+)
LOCKSTEP_BY_LANE(&)
LOCKSTEP_BY_LANE(|)
LOCKSTEP_BY_LANE(^)
LOCKSTEP_BY_LANE(<<)
LOCKSTEP_BY_LANE(>>)
#undef LOCKSTEP_BY_LANE

inline Rows operator~(const Rows& a) {
    return a ^ ~WideRow{0};
}

template <int... Lanes>
void shuffle(const Rows& from, Rows& to) {
    to = {from[Lanes]...};
}

#endif

}  // namespace lockstep::life::hashlife
