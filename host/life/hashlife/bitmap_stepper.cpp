// The square's rows are dealt out to the lanes in blocks, so that the rows above and below a vector are the vectors
// before and after it. Only the first and the last need their lanes moved. What comes in round the edges is wrong, and
// spreads a cell a generation, which is as far as the centre's edge.

#include "life/hashlife/bitmap_stepper.hpp"

#include "life/hashlife/rows.hpp"
#include "os/compiler.hpp"

namespace lockstep::life::hashlife {
namespace {

constexpr int lanes = sizeof(Rows) / sizeof(WideRow);
constexpr int vectors = 2 * Bitmap::side / lanes;

enum class Circuit { conway, counts, diagram };

/// With room for a vector before the first and after the last.
struct Board {
    Rows rows[vectors + 2];  // NOLINT(modernize-avoid-c-arrays): a template argument would lose the vector's size

    [[gnu::always_inline]] void wrap() {
        shuffle<3, 0, 1, 2>(rows[vectors], rows[0]);
        shuffle<1, 2, 3, 0>(rows[1], rows[vectors + 1]);
    }
};

/// The sum of each cell and the two beside it.
struct RowSum {
    Rows ones, twos;

    [[gnu::always_inline]] explicit RowSum(const Rows& cells) {
        const Rows west = cells + cells, east = cells >> 1, either = west ^ east;
        ones = either ^ cells;
        twos = (either & cells) | (west & east);
    }
};

/// Two rows at a time, which share the sum of the two rows that both see.
[[gnu::always_inline]] inline void step_conway(Board& board) {
    RowSum above(board.rows[0]), upper(board.rows[1]);
#pragma GCC unroll 8
    for (int i = 1; i <= vectors; i += 2) {
        const RowSum lower(board.rows[i + 1]), below(board.rows[i + 2]);
        const Rows ones = upper.ones ^ lower.ones, carry = upper.ones & lower.ones, odd_twos = upper.twos ^ lower.twos;
        const Rows twos = odd_twos ^ carry, fours = (upper.twos & lower.twos) | (odd_twos & carry);
        // A cell lives if its block holds 3, or 4 with itself.
        const auto update = [&](Rows& cells, const RowSum& third) LOCKSTEP_INLINE_LAMBDA {
            const Rows bit0 = ones ^ third.ones, carried = ones & third.ones, odd = twos ^ third.twos;
            const Rows bit1 = odd ^ carried, bit2 = fours ^ ((twos & third.twos) | (odd & carried));
            cells = (bit0 | cells) & (bit0 ^ bit2) & (bit1 ^ bit2);
        };
        update(board.rows[i], above);
        update(board.rows[i + 1], below);
        above = lower;
        upper = below;
    }
}

/// A tree of multiplexers over the four bits of the block's sum.
[[gnu::always_inline]] inline void step_by_counts(Board& board, const BitmapStepper::Logic& logic) {
    RowSum above(board.rows[0]), here(board.rows[1]);
    for (int i = 1; i <= vectors; ++i) {
        const RowSum below(board.rows[i + 1]);
        const Rows odd_ones = above.ones ^ here.ones, odd_twos = above.twos ^ here.twos, twos = odd_twos ^ below.twos;
        const Rows carry = (above.ones & here.ones) | (odd_ones & below.ones);
        const Rows fours = (above.twos & here.twos) | (odd_twos & below.twos);
        const Rows bit0 = odd_ones ^ below.ones, bit1 = twos ^ carry, bit2 = fours ^ (twos & carry);
        const Rows bit3 = fours & twos & carry, alive = board.rows[i];
        Rows pairs[5];  // NOLINT(modernize-avoid-c-arrays)
#pragma GCC unroll 5
        for (std::size_t pair = 0; pair < 5; ++pair) {
            const Rows even = (alive & logic.flip_if_alive[2 * pair]) ^ logic.if_dead[2 * pair];
            const Rows odd = (alive & logic.flip_if_alive[2 * pair + 1]) ^ logic.if_dead[2 * pair + 1];
            pairs[pair] = even ^ (bit0 & (even ^ odd));
        }
        const Rows low = pairs[0] ^ (bit1 & (pairs[0] ^ pairs[1])), high = pairs[2] ^ (bit1 & (pairs[2] ^ pairs[3]));
        const Rows below_eight = low ^ (bit2 & (low ^ high));
        board.rows[i] = below_eight ^ (bit3 & (below_eight ^ pairs[4]));
        above = here;
        here = below;
    }
}

[[gnu::always_inline]] inline void step_by_diagram(Board& board, const DecisionDiagram& diagram) {
    // No function of nine inputs needs more.
    constexpr std::size_t max_signals = DecisionDiagram::first_gate + 141;
    std::array<Board, 3> columns;            // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::array<Board, max_signals> signals;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (int i = 0; i < vectors + 2; ++i) {
        columns[0].rows[i] = board.rows[i] << 1;
        columns[1].rows[i] = board.rows[i];
        columns[2].rows[i] = board.rows[i] >> 1;
        signals[0].rows[i] = Rows{};
        signals[1].rows[i] = ~Rows{};
    }
    Board* output = &signals[DecisionDiagram::first_gate];
    for (const DecisionDiagram::Gate& gate : diagram.gates) {
        const Rows* const cell = &columns[gate.cell % 3].rows[gate.cell / 3];
        const Board &if_clear = signals[gate.if_clear], &if_set = signals[gate.if_set];
        for (int i = 0; i < vectors; ++i) output->rows[i] = (cell[i] & if_set.rows[i]) | (~cell[i] & if_clear.rows[i]);
        ++output;
    }
    for (int i = 0; i < vectors; ++i) board.rows[i + 1] = signals[diagram.output].rows[i];
}

template <Circuit Kind, bool Films>
[[gnu::always_inline]] inline void step_square(const BitmapStepper::Logic& logic, const BitmapStepper::Square& square,
                                               int generations, bool odd, Bitmap* centre) {
    Board board;
    const auto row = [&](int west, int y) LOCKSTEP_INLINE_LAMBDA {
        return square[west]->rows[y] | WideRow{square[west + 1]->rows[y]} << Bitmap::side;
    };
    for (int i = 0; i < vectors; ++i)
        board.rows[i + 1] = Rows{row(0, i), row(0, vectors + i), row(2, i), row(2, vectors + i)};
    const auto copy_centre = [&](Bitmap& to) LOCKSTEP_INLINE_LAMBDA {
        for (int y = 0; y < Bitmap::side; ++y)
            to.rows[y] = static_cast<Bitmap::Row>(board.rows[y % vectors + 1][y / vectors + 1] >> Bitmap::side / 2);
    };
    for (int generation = odd ? 1 : 0, end = generation + generations; generation < end; ++generation) {
        if constexpr (Films) copy_centre(*centre++);
        board.wrap();
        if constexpr (Kind == Circuit::conway)
            step_conway(board);
        else if constexpr (Kind == Circuit::counts)
            step_by_counts(board, logic);
        else
            step_by_diagram(board, logic.diagrams[generation % 2]);
    }
    copy_centre(*centre);
}

template <Circuit Kind, bool Films, class... Arguments>
void step_anywhere(Arguments... arguments) {
    step_square<Kind, Films>(arguments...);
}

#if defined(__GNUC__) && defined(__x86_64__)
template <Circuit Kind, bool Films, class... Arguments>
[[gnu::target("avx2")]] void step_with_avx2(Arguments... arguments) {
    step_square<Kind, Films>(arguments...);
}

template <Circuit Kind, bool Films, class... Arguments>
[[gnu::target("avx512vl")]] void step_with_avx512(Arguments... arguments) {
    step_square<Kind, Films>(arguments...);
}
#endif

template <Circuit Kind, bool Films>
BitmapStepper::Step fastest_step() {
#if defined(__GNUC__) && defined(__x86_64__)
    if (__builtin_cpu_supports("avx512vl")) return step_with_avx512<Kind, Films>;
    if (__builtin_cpu_supports("avx2")) return step_with_avx2<Kind, Films>;
#endif
    return step_anywhere<Kind, Films>;
}

DecisionDiagram diagram_for(const Rule& rule, std::uint64_t generation) {
    std::bitset<block::count> table;
    for (unsigned cells = 0; cells < block::count; ++cells) {
        table[cells] = rule.lives[rule.background_alive(generation) ? cells ^ block::all : cells] !=
                       rule.background_alive(generation + 1);
    }
    return DecisionDiagram::of(table);
}

}  // namespace

BitmapStepper::BitmapStepper(const Rule& rule) : logic_{{diagram_for(rule, 0), diagram_for(rule, 1)}} {
    const auto use = [&]<Circuit Kind>() {
        step_ = fastest_step<Kind, false>();
        film_ = fastest_step<Kind, true>();
    };
    if (rule.lives == parse_rule("B3/S23").lives) {
        use.operator()<Circuit::conway>();
    } else if (rule.counts && rule.neighbours == 8 && !rule.fills_space()) {
        for (unsigned sum = 0; sum < logic_.if_dead.size(); ++sum) {
            const std::uint64_t born = rule.counts->birth >> sum & 1U, stays = 2U * rule.counts->survival >> sum & 1U;
            logic_.if_dead.at(sum) = -born;
            logic_.flip_if_alive.at(sum) = -(born ^ stays);
        }
        use.operator()<Circuit::counts>();
    } else {
        use.operator()<Circuit::diagram>();
    }
}

}  // namespace lockstep::life::hashlife
