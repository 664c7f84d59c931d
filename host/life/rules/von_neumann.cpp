// Von Neumann's 29 states (Theory of Self-Reproducing Automata, 1966, chapter 2), Nobili's crossing cells (Pesavento,
// "An implementation of von Neumann's self-reproducing machine", 1995), and Hutton's variant, whose wires write and
// retract by themselves. States are numbered as in Golly's files. Where the descriptions leave a case open, as for
// two signals that reach a cell at once, the outcome is the one that Golly shows.

#include "life/rules/families.hpp"

#include <algorithm>
#include <bit>

namespace lockstep::life {
namespace von_neumann {
namespace {

enum class Variant { original, nobili, hutton };

// A sensitised state is named for the bits that it has received. A transmission state adds its direction: 0 is east,
// and they go anticlockwise. A confluent state adds 1 if it will be excited next, and 2 if it is now. A crossing adds 1
// for a signal across and 2 for one up or down.
enum : unsigned { ground, s, s0, s1, s00, s01, s10, s11, s000, ordinary, special = 17, confluent = 25, crossing = 28 };
constexpr unsigned excited = 4;

/// The next state of the ground and of each sensitised state, without and with a signal.
constexpr std::array<std::array<unsigned, 2>, 9> construction{{{ground, s},
                                                               {s0, s1},
                                                               {s00, s01},
                                                               {s10, s11},
                                                               {s000, ordinary + 2},
                                                               {ordinary + 3, special},
                                                               {special + 1, special + 2},
                                                               {special + 3, confluent},
                                                               {ordinary, ordinary + 1}}};

bool transmits(unsigned state) {
    return state >= ordinary && state < confluent;
}
unsigned direction(unsigned state) {
    return (state - ordinary) % 4;
}
bool is_excited(unsigned state) {
    return ((state - ordinary) & excited) != 0;
}
unsigned quiescent(unsigned state) {
    return is_excited(state) ? state - excited : state;
}
bool points_inwards(unsigned state, unsigned side) {
    return transmits(state) && direction(state) == (side + 2) % 4;
}
bool confluent_signals(unsigned state, unsigned side) {
    return state == confluent + 2 || state == confluent + 3 ||
           (state > crossing && ((state - crossing) >> side % 2 & 1) != 0);
}

struct Cell {
    unsigned state = 0;
    std::array<unsigned, 4> beside{};  ///< in each direction

    auto operator<=>(const Cell&) const = default;
};

/// Sets of sides, a bit for each.
struct Sides {
    static constexpr unsigned across = 0b0101, upright = 0b1010;

    unsigned inputs = 0, outputs = 0, ordinary_inputs = 0;
    unsigned ordinary_signals = 0, special_signals = 0, confluent_signals = 0;

    explicit Sides(const Cell& cell) {
        for (unsigned side = 0; side < 4; ++side) {
            const unsigned state = cell.beside[side], bit = 1U << side;
            if (von_neumann::confluent_signals(state, side)) confluent_signals |= bit;
            if (transmits(state)) (points_inwards(state, side) ? inputs : outputs) |= bit;
            if ((inputs & bit) == 0) continue;
            if (state < special) ordinary_inputs |= bit;
            if (is_excited(state)) (state < special ? ordinary_signals : special_signals) |= bit;
        }
    }

    [[nodiscard]] bool feed(unsigned state) const {
        const unsigned signals = (state < special ? ordinary_signals : special_signals) | confluent_signals;
        return (signals & ~(1U << direction(state))) != 0;
    }
};

bool is_crossing(Variant variant, unsigned state, const Sides& sides) {
    const bool has_two_outputs = std::popcount(sides.outputs) == 2;
    if (variant == Variant::hutton)
        return state > crossing || (state == confluent && has_two_outputs && std::popcount(sides.inputs) == 2);
    return variant == Variant::nobili && has_two_outputs && (sides.ordinary_inputs & Sides::across) != 0 &&
           (sides.ordinary_inputs & Sides::upright) != 0;
}

unsigned next_confluent(Variant variant, unsigned state, const Sides& sides) {
    const unsigned signals = sides.ordinary_signals;
    if (sides.special_signals != 0) return ground;
    if (is_crossing(variant, state, sides)) {
        if (signals == 0) return confluent;
        return crossing + ((signals & Sides::across) != 0 ? 1 : 0) + ((signals & Sides::upright) != 0 ? 2 : 0);
    }
    const bool all_signal = signals != 0 && signals == sides.ordinary_inputs;
    const bool remembers = variant == Variant::nobili && sides.outputs == 0 && state <= crossing;
    if (remembers && !all_signal) return state;
    return confluent + (all_signal ? 1 : 0) + (state == confluent + 1 || state == confluent + 3 ? 2 : 0);
}

unsigned next_transmission(unsigned state, const Sides& sides) {
    if ((state < special ? sides.special_signals : sides.ordinary_signals) != 0) return ground;
    return quiescent(state) + (sides.feed(state) ? excited : 0);
}

/// Hutton's new arrows are turned by the direction of the wire that writes them.
unsigned hutton_construction(unsigned state, const Sides& sides) {
    const unsigned signals = sides.ordinary_signals | sides.special_signals;
    const unsigned turn = std::countr_zero(signals >> 2 | signals << 2);
    const unsigned next = construction[state][sides.ordinary_signals != 0 ? 1 : 0];
    if (next == ground && signals != 0) return ordinary + turn;
    if (!transmits(next)) return next;
    if (signals == 0) return state == s01 ? s11 : state == s10 ? special : state == s11 ? ordinary + excited + 2 : s000;
    if (next == special && (sides.special_signals >> (turn + 2) % 4 & 1) != 0) return confluent + turn;
    return next - direction(next) + (direction(next) + turn) % 4;
}

/// The tip of a wire that is writing is an excited ordinary state for a 1, and an excited special state for a 0.
unsigned hutton_ordinary(unsigned state, unsigned target, const Sides& sides) {
    if (sides.special_signals != 0) return ground;
    const bool fed = sides.feed(state);
    if (!fed && !is_excited(state)) return state;
    if (!fed) return target < s00 ? state + special - ordinary : target == s11 ? ground : quiescent(state);
    const bool wrote_special = target >= special && target < special + excited;
    if (wrote_special || target == s000 || target == (is_excited(state) ? s00 : s01)) return ground;
    return is_excited(state) && target == s11 ? s : quiescent(state) + excited;
}

unsigned hutton_special(unsigned state, unsigned target, const Sides& sides) {
    if (!is_excited(state) || target >= ordinary) return next_transmission(state, sides);
    if (target == ground) return sides.special_signals != 0 ? state : quiescent(state);
    if (sides.ordinary_inputs == 0) return next_transmission(state, sides);
    const unsigned as_ordinary = state - (special - ordinary);
    if (target <= s00) return sides.ordinary_signals != 0 ? as_ordinary : state;
    return sides.ordinary_signals != 0 ? ground : quiescent(as_ordinary);
}

unsigned next_of(Variant variant, const Cell& cell) {
    const Sides sides(cell);
    const unsigned state = cell.state;
    if (state >= confluent) return next_confluent(variant, state, sides);
    if (variant != Variant::hutton) {
        if (transmits(state)) return next_transmission(state, sides);
        return construction[state][(sides.ordinary_signals | sides.special_signals) != 0 ? 1 : 0];
    }
    if (!transmits(state)) return hutton_construction(state, sides);
    return (state < special ? hutton_ordinary : hutton_special)(state, cell.beside[direction(state)], sides);
}

/// One state for all the neighbours that have the same effect, which keeps the building of the tree short.
unsigned representative(Variant variant, unsigned own, unsigned side, unsigned state) {
    const bool is_target = variant == Variant::hutton && transmits(own) && direction(own) == side;
    if (is_target || points_inwards(state, side)) return state;
    if (own >= confluent) return transmits(state) ? ordinary + side : ground;
    return transmits(own) && confluent_signals(state, side) ? confluent + 2 : ground;
}

io::Rgb colour(unsigned state) {
    if (state < ordinary) return {255, static_cast<std::uint8_t>(60 + 20 * state), 40};
    if (state < special) return is_excited(state) ? io::Rgb{80, 240, 120} : io::Rgb{90, 110, 230};
    if (state < confluent) return is_excited(state) ? io::Rgb{230, 110, 255} : io::Rgb{220, 70, 80};
    return state == confluent ? io::Rgb{190, 170, 90} : io::Rgb{255, 250, 170};
}

Rule make_rule(std::string name, Variant variant) {
    constexpr std::array<std::uint8_t, 4> places{compass::east, compass::north, compass::west, compass::south};
    const unsigned states = variant == Variant::original ? 29 : 32;
    TreeBuilder builder(states, {compass::centre, places[0], places[1], places[2], places[3]});
    const auto look = [&](Cell cell, unsigned place, unsigned state) {
        if (place == compass::centre) return Cell{state};
        const auto side = static_cast<unsigned>(std::ranges::find(places, place) - places.begin());
        cell.beside[side] = representative(variant, cell.state, side, state);
        return cell;
    };
    const auto root = builder.add_function(Cell(), look, [&](const Cell& cell) { return next_of(variant, cell); });
    Rule rule = rule_of_tree(std::move(name), builder.tree(root));
    for (unsigned state = 1; state < states; ++state) rule.colours[state] = colour(state);
    return rule;
}

}  // namespace
}  // namespace von_neumann

std::optional<Rule> von_neumann_rule(std::string_view name) {
    using enum von_neumann::Variant;
    if (name == "jvn29" || name == "jvn-29") return von_neumann::make_rule("JvN29", original);
    if (name == "nobili32" || name == "jvn-32") return von_neumann::make_rule("Nobili32", nobili);
    if (name == "hutton32" || name == "modjvn-32") return von_neumann::make_rule("Hutton32", hutton);
    return std::nullopt;
}

}  // namespace lockstep::life
