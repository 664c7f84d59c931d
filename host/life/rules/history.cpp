// The History and Super forms of a two-state rule, as Golly's help describes them. Odd states are alive. The others
// record where cells have been, or are marks and labels. History is Super's first seven states.

#include "life/rules/families.hpp"

#include <algorithm>

namespace lockstep::life {
namespace history {
namespace {

enum : unsigned {
    on = 1,
    marked_on = 3,
    marked_off = 4,
    start_on = 5,
    boundary = 6,
    gate_on = 7,  ///< what crosses a gate leaves no trail
    gate_off = 8,
    last_with_trail = 12,
    plain_on = 13,  ///< the first state without a trail
    vanishing = 14,
    removable = 16,
    first_cycled = 18,
    second_cycled = 20,
    third_cycled = 22,
    hidden = 24,
};

constexpr std::array<io::Rgb, 25> palette{
    {{0, 255, 0},     {0, 0, 160},     {216, 255, 216}, {255, 0, 0},   {255, 255, 0},
     {96, 96, 96},    {255, 105, 180}, {128, 0, 128},   {0, 190, 255}, {60, 80, 130},
     {64, 224, 208},  {0, 100, 100},   {255, 255, 255}, {255, 99, 71}, {250, 128, 114},
     {220, 120, 140}, {255, 165, 0},   {245, 222, 179}, {0, 255, 255}, {192, 192, 192},
     {180, 240, 60},  {255, 182, 193}, {0, 255, 130},   {18, 22, 36},  {255, 0, 130}}};

/// The states of a cell's live neighbours, as far as they decide the state in which it is born.
struct Parents {
    bool have_on = false, have_marked = false, have_gate = false, have_several = false;
    unsigned colour = 0;  ///< one of those from 9 up

    void add(unsigned state) {
        const bool another_colour = state > gate_on && colour != 0 && state != colour;
        if (have_on || state == on || state == start_on || (another_colour && std::min(state, colour) < plain_on)) {
            *this = {.have_on = true};
        } else if (state <= gate_on) {
            (state == gate_on ? have_gate : have_marked) = true;
        } else {
            have_several = have_several || another_colour;
            colour = have_several ? plain_on : state;
        }
    }

    [[nodiscard]] unsigned child() const {
        if (have_marked) return have_gate || have_several || colour < plain_on ? on : colour;
        if (have_gate) return colour == 0 ? plain_on : std::min<unsigned>(colour, plain_on);
        return std::max<unsigned>(colour, on);
    }

    auto operator<=>(const Parents&) const = default;
};

struct Summary {
    unsigned state = 0;
    std::uint32_t base = 0;  ///< where the cells so far lead in the tree of the two-state rule
    bool at_boundary = false, label_changes = false;
    Parents parents;

    auto operator<=>(const Summary&) const = default;
};

bool changes_label(unsigned label, unsigned neighbour) {
    const bool touches = neighbour % 2 == 1 || neighbour == vanishing;
    switch (label) {
    case removable: return touches;
    case hidden: return touches || neighbour == first_cycled;
    case first_cycled: return neighbour == third_cycled;
    case second_cycled:
    case third_cycled: return neighbour == label - 2;
    default: return false;
    }
}

unsigned when_dead(unsigned state, bool label_changes) {
    if (label_changes) return state == hidden ? first_cycled : state == first_cycled ? third_cycled : state - 2;
    if (state % 2 == 0) return state == vanishing ? 0 : state;
    return state == start_on ? marked_off : state < plain_on ? state + 1 : 0;
}

unsigned next_of(const Summary& cell) {
    const unsigned state = cell.state;
    if (cell.at_boundary && (state == gate_on || state == gate_off || state > last_with_trail)) return 0;
    if (cell.base == 0 || (cell.at_boundary && state % 2 == 1)) return when_dead(state, cell.label_changes);
    if (state % 2 == 1 || state == boundary) return state;
    return state == marked_off || state == gate_off ? state - 1 : cell.parents.child();
}

Rule make_rule(const Rule& base, const std::string& suffix, unsigned states) {
    if (!base.is_two_state_table() || base.name.starts_with('W') || base.name.starts_with('R'))
        throw RuleError(suffix + " follows a two-state rule such as Life, B36/S23 or B2-a/S12");
    std::vector<std::uint8_t> order{compass::centre};
    for (std::uint8_t place = 0; place < 9; ++place) {
        if ((block::neighbours(base.neighbours) >> place & 1) != 0) order.push_back(place);
    }
    TreeBuilder two_states(2, order);
    const RuleTree plain = two_states.tree(two_states.add_function(
        0U, [](unsigned cells, unsigned place, unsigned state) { return cells | state << place; },
        [&](unsigned cells) { return base.lives[cells] ? 1U : 0U; }));

    const auto look = [&](Summary cell, unsigned place, unsigned state) {
        cell.base = plain.entries[cell.base + state % 2];
        if (place == compass::centre) return Summary{state, cell.base};
        cell.at_boundary = cell.at_boundary || state == boundary;
        cell.label_changes = cell.label_changes || changes_label(cell.state, state);
        if (state % 2 == 1 && cell.state % 2 == 0) cell.parents.add(state);
        return cell;
    };
    TreeBuilder builder(states, order);
    Rule rule = rule_of_tree((base.name == "B3/S23" ? "Life" : base.name) + suffix,
                             builder.tree(builder.add_function(Summary(), look, next_of)));
    rule.base = std::make_shared<Rule>(base);
    for (unsigned state = 1; state < states; ++state) rule.colours[state] = palette.at(state - 1);
    return rule;
}

}  // namespace
}  // namespace history

Rule with_history(const Rule& base) {
    return history::make_rule(base, "History", 7);
}

Rule with_super_states(const Rule& base) {
    return history::make_rule(base, "Super", 26);
}

}  // namespace lockstep::life
