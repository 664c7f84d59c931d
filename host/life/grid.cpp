#include "life/grid.hpp"

#include "io/error.hpp"
#include "io/text.hpp"

namespace lockstep::life {
namespace {

/// One side of a suffix, such as 30, 30* or 30*+1.
struct Side {
    std::int64_t length = 0;
    bool twisted = false;
    std::int64_t shift = 0;
};

std::optional<Side> parse_side(std::string_view text) {
    const std::string_view digits = text.substr(0, text.find_first_of("*+-"));
    text.remove_prefix(digits.size());
    const bool twisted = text.starts_with('*');
    if (twisted) text.remove_prefix(1);
    const auto length = io::to_integer<std::int64_t>(digits);
    const auto shift = text.empty() ? 0 : io::to_integer<std::int64_t>(text);
    if (!length || !shift || text.find_first_of("0123456789") == 0) return std::nullopt;
    return Side{*length, twisted, *length == 0 ? *shift : *shift % *length};
}

std::string spelled(std::int64_t length, bool twisted, std::int64_t shift) {
    return fmt::format("{}{}{}", length, twisted ? "*" : "", shift != 0 ? fmt::format("{:+}", shift) : "");
}

/// Why the sides do not make a grid of the kind; empty if they do.
std::string_view objection(char kind, const Side& x, const Side& y) {
    if (kind != 'k' && (x.twisted || y.twisted)) return "only a Klein bottle has a twisted side";
    if (kind == 'k' && x.twisted && y.twisted) return "a Klein bottle has only one twisted side";
    if (kind == 's' && x.length != y.length) return "a sphere has one size";
    const bool infinite = x.length == 0 || y.length == 0;
    if (infinite && kind != 't' && kind != 'p') return "only a torus or a plane can have an infinite side";
    if (x.shift == 0 && y.shift == 0) return {};
    if (kind != 't' && kind != 'k') return "only a torus or a Klein bottle can have a shift";
    if (x.shift != 0 && y.shift != 0) return "only one side can have a shift";
    if (infinite) return "a grid with an infinite side cannot have a shift";
    if (kind == 'k' && (x.shift != 0) != x.twisted) return "only the twisted side of a Klein bottle can have a shift";
    return {};
}

}  // namespace

Box Grid::box() const {
    constexpr std::int64_t far = Cells::max_coordinate / 2 * 3;
    const auto first = [](std::int64_t side) { return side == 0 ? -far : -(side / 2); };
    const auto last = [&](std::int64_t side) { return side == 0 ? far : first(side) + side - 1; };
    return {first(width), first(height), last(width), last(height)};
}

std::string Grid::suffix() const {
    if (is_plane()) return {};
    if (edges == Edges::sphere) return fmt::format(":S{}", width);
    if (twist_x && twist_y) return fmt::format(":C{},{}", width, height);
    const char kind = edges == Edges::dead ? 'P' : twist_x || twist_y ? 'K' : 'T';
    return fmt::format(":{}{},{}", kind, spelled(width, twist_x, shift_x), spelled(height, twist_y, shift_y));
}

void Grid::validate() const {
    if (width > max_side || height > max_side || width * height > max_cells) {
        throw input_error("a grid of {}x{} is past the limits of {} cells a side and 2^36 in all; use a smaller one, "
                          "or the unbounded plane",
                          width, height, io::with_commas(max_side));
    }
}

Grid parse_grid(std::string_view suffix) {
    const auto error = [&](std::string_view why) {
        return input_error("cannot use the grid ':{}': {}", io::printable(suffix), why);
    };
    std::string text = io::lower_case(suffix);
    std::erase_if(text, io::is_space);
    if (text.empty()) return {};
    const char kind = text[0];
    const auto parts = io::split(std::string_view(text).substr(1), ',');
    const auto x = parse_side(parts.front());
    auto y = parse_side(parts.back());
    if (std::string_view("ptkcs").find(kind) == std::string_view::npos || parts.size() > 2 || !x || !y)
        throw error("write it as :T64,48 (torus), :P64,48 (dead edges), :K64*,48, :C64,48 or :S64");
    if (parts.size() == 1) y = Side{x->length};
    if (const auto why = objection(kind, *x, *y); !why.empty()) throw error(why);
    if (x->length == 0 && y->length == 0) return {};

    Grid grid{x->length, y->length,
              kind == 'p'   ? Grid::Edges::dead
              : kind == 's' ? Grid::Edges::sphere
                            : Grid::Edges::joined};
    grid.twist_x = kind == 'c' || x->twisted;
    grid.twist_y = kind == 'c' || (kind == 'k' && !x->twisted);
    // On a Klein bottle Golly takes any shift as 1, and ignores it on a side of odd length.
    const auto shift = [&](const Side& side) {
        return kind != 'k' ? side.shift : side.shift != 0 && side.length % 2 == 0 ? 1 : 0;
    };
    grid.shift_x = shift(*x);
    grid.shift_y = shift(*y);
    grid.validate();
    return grid;
}

}  // namespace lockstep::life
