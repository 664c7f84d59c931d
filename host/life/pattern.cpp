#include "life/pattern.hpp"

#include "io/text.hpp"
#include "lockstep/error.hpp"

#include <fmt/core.h>

namespace lockstep::life {
namespace {

struct RuleText {
    std::string_view rule;
    std::optional<std::string_view> suffix;

    explicit RuleText(std::string_view text) : rule(io::trim(text.substr(0, text.find(':')))) {
        if (const auto colon = text.find(':'); colon != std::string_view::npos) suffix = text.substr(colon + 1);
    }
};

}  // namespace

void Pattern::validate() const {
    const Grid& grid = universe.grid;
    if (universe.rule.fills_space() && !grid.is_finite() && (universe.rule.states > 2 || !grid.is_plane())) {
        throw InputError(fmt::format(
            "under {} empty space comes alive, which needs a finite grid; add one with --grid WxH", universe.name()));
    }
    if (grid.is_plane()) return;
    if (const auto box = cells.box(); box && !grid.box().contains(*box)) {
        throw InputError(
            fmt::format("the pattern ({}x{} cells, from {},{} to {},{}) does not fit its grid {}, which is "
                        "centred on 0,0; choose a larger --grid, or --grid plane",
                        box->width(), box->height(), box->x0, box->y0, box->x1, box->y1, grid.suffix()));
    }
}

Universe Overrides::apply(std::string_view source_rule, const Grid& source_grid) const {
    const RuleText source(source_rule);
    const RuleText given(rule ? std::string_view(*rule) : std::string_view());
    const bool only_a_suffix = given.rule.empty() && given.suffix;
    Universe universe{parse_rule(rule && !only_a_suffix ? given.rule : source.rule.empty() ? "B3/S23" : source.rule)};

    if ((size || wrap) && given.suffix)
        throw InputError("--rule has a grid suffix, and --grid or --edges describes the grid too; drop one of them");
    Grid& grid = universe.grid;
    if (size) {
        grid = {size->width, size->height, Grid::Edges::joined};
        if (grid.is_plane()) grid = {};
    } else if (const auto suffix = given.suffix ? given.suffix : source.suffix) {
        grid = parse_grid(*suffix);
    } else {
        grid = source_grid;
    }
    if (wrap) {
        if (grid.is_plane()) throw InputError("the unbounded plane has no edges; give --grid WxH with --edges");
        grid = {grid.width, grid.height, *wrap ? Grid::Edges::joined : Grid::Edges::dead};
    }
    grid.validate();
    return universe;
}

Point default_corner(const Grid& grid, std::int64_t width, std::int64_t height) {
    return grid.is_plane() ? Point{} : Point{-(width / 2), -(height / 2)};
}

}  // namespace lockstep::life
