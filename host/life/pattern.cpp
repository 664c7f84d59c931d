#include "life/pattern.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "life/quadtree.hpp"

#include <algorithm>
#include <limits>

namespace lockstep::life {
namespace {

struct RuleText {
    std::string_view rule;
    std::optional<std::string_view> suffix;

    explicit RuleText(std::string_view text) : rule(io::trim(text.substr(0, text.find(':')))) {
        if (const auto colon = text.find(':'); colon != std::string_view::npos) suffix = text.substr(colon + 1);
    }
};

/// The shortest side of a grid that holds the coordinates from `first` to `last`.
std::int64_t side_around(std::int64_t first, std::int64_t last) {
    return std::max(-2 * first, 2 * last + 1);
}

}  // namespace

void Pattern::assign(std::shared_ptr<const Quadtree> source) {
    constexpr double max_expanded_tiles = 1 << 12;
    tree = std::move(source);
    cells = Cells(automaton.rule.states);
    if (tree->tiles() <= max_expanded_tiles) expand();
}

void Pattern::expand() {
    if (tree) cells = tree->cells();
    tree.reset();
}

CellCount Pattern::count() const {
    return tree ? tree->count() : CellCount::of(cells);
}

std::optional<Box> Pattern::box() const {
    return tree ? tree->box() : cells.box();
}

void Pattern::validate() const {
    const Grid& grid = automaton.grid;
    if (automaton.rule.fills_space() && !grid.is_finite() &&
        (!automaton.rule.is_two_state_table() || !grid.is_plane())) {
        throw input_error("under {} empty space comes alive, which needs a finite grid; choose a [:grid=WxH:]",
                          automaton.name());
    }
    if (grid.is_plane()) return;
    if (const std::int64_t least = 2 * std::int64_t{automaton.rule.range}; least > 2) {
        const auto is_short = [&](std::int64_t side) { return side != 0 && side < least; };
        if (!grid.is_plain() || is_short(grid.width) || is_short(grid.height)) {
            throw input_error("{} needs the plane, or a torus or a grid with dead edges of at least {}x{}, and not {}",
                              automaton.rule.name, least, least, grid.suffix());
        }
    }
    if (const auto box = this->box(); box && !grid.box().contains(*box)) {
        throw input_error("the pattern ({}x{} cells, from {},{} to {},{}) does not fit its grid {}, which is centred "
                          "on 0,0; choose a [:grid:] of at least {}x{}, or [:grid=plane:]",
                          box->width(), box->height(), box->x0, box->y0, box->x1, box->y1, grid.suffix(),
                          side_around(box->x0, box->x1), side_around(box->y0, box->y1));
    }
}

std::uint64_t Pattern::generations_left() const {
    return life::generations_left(generation, automaton.grid.is_finite() ? std::nullopt : box(), automaton.rule.range);
}

void Pattern::check_generations(std::uint64_t generations) const {
    life::check_generations(generations, generation, automaton.grid.is_finite() ? std::nullopt : box(),
                            automaton.rule.range);
}

std::uint64_t generations_left(std::uint64_t generation, const std::optional<Box>& box, unsigned range) {
    const std::uint64_t left = std::numeric_limits<std::uint64_t>::max() - generation;
    if (!box) return left;
    // Nothing moves further than the range in a generation.
    const std::int64_t room = Cells::max_coordinate - std::max({-box->x0, -box->y0, box->x1, box->y1});
    return std::min<std::uint64_t>(left, std::max<std::int64_t>(room, 0) / range);
}

void check_generations(std::uint64_t generations, std::uint64_t generation, const std::optional<Box>& box,
                       unsigned range) {
    const std::uint64_t left = generations_left(generation, box, range);
    if (generations <= left) return;
    const bool is_last = left == std::numeric_limits<std::uint64_t>::max() - generation;
    throw input_error("in {} {}, which is the limit; run at most {}, or lower the {} in its file",
                      io::counted(generations, "generation"),
                      is_last ? "the pattern would pass generation 2^64 - 1"
                              : "the pattern could pass 2^61 cells from the origin",
                      left, is_last ? "Gen" : "Pos");
}

Automaton Overrides::apply(std::string_view source_rule, const Grid& source_grid) const {
    const RuleText source(source_rule);
    const RuleText given(rule ? std::string_view(*rule) : std::string_view());
    const bool only_a_suffix = given.rule.empty() && given.suffix;
    Automaton automaton{parse_rule(rule && !only_a_suffix ? given.rule
                                   : source.rule.empty()  ? "B3/S23"
                                                          : source.rule,
                                   rule_folders, rule_at_hand.get())};

    if ((size || wrap) && given.suffix)
        throw input_error(
            "[:rule:] has a grid suffix, and [:grid:] or [:edges:] describes the grid too; drop one of them");
    Grid& grid = automaton.grid;
    if (size) {
        grid = {size->width, size->height, Grid::Edges::joined};
        if (grid.is_plane()) grid = {};
    } else if (const auto suffix = given.suffix ? given.suffix : source.suffix) {
        grid = parse_grid(*suffix);
    } else {
        grid = source_grid;
    }
    if (wrap) {
        if (grid.is_plane()) throw input_error("the unbounded plane has no edges; give [:grid=WxH:] with [:edges:]");
        grid = {grid.width, grid.height, *wrap ? Grid::Edges::joined : Grid::Edges::dead};
    }
    grid.validate();
    return automaton;
}

Point default_corner(const Grid& grid, std::int64_t width, std::int64_t height) {
    return grid.is_plane() ? Point{} : Point{-(width / 2), -(height / 2)};
}

}  // namespace lockstep::life
