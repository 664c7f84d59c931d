#include "life/census/hash_soup.hpp"

#include "io/error.hpp"
#include "io/text.hpp"

#include "os/hash.hpp"
#include <fmt/format.h>

namespace lockstep::life::census {
namespace {

/// Which bit a cell of the 16 x 16 square takes.
enum class Square { none, plain, transposed, upper_mirrored, lower_mirrored };

/// The square lies south-east of the origin. Its images lie across the axes, which run through its first column and row
/// (a gap of 0) or along their edges (1).
struct Symmetry {
    std::string_view name;
    Square square = Square::plain, north = Square::none, west = Square::none, north_west = Square::none;
    std::int64_t gap_x = 0, gap_y = 0;
    unsigned width = 16;  ///< of a soup that is no square
};

using enum Square;
constexpr std::array<Symmetry, 20> symmetries{{
    {"C1"},
    {"C2_1", plain, none, none, plain, 0, 0},
    {"C2_2", transposed, none, none, transposed, 1, 0},
    {"C2_4", plain, none, none, plain, 1, 1},
    {"C4_1", plain, transposed, transposed, plain, 0, 0},
    {"C4_4", plain, transposed, transposed, plain, 1, 1},
    {"D2_+1", plain, plain, none, none, 0, 0},
    {"D2_+2", plain, plain, none, none, 0, 1},
    {"D2_x", upper_mirrored},
    {"D4_+1", plain, plain, plain, plain, 0, 0},
    {"D4_+2", plain, plain, plain, plain, 1, 0},
    {"D4_+4", plain, plain, plain, plain, 1, 1},
    {"D4_x1", upper_mirrored, lower_mirrored, lower_mirrored, upper_mirrored, 0, 0},
    {"D4_x4", upper_mirrored, lower_mirrored, lower_mirrored, upper_mirrored, 1, 1},
    {"D8_1", upper_mirrored, upper_mirrored, upper_mirrored, upper_mirrored, 0, 0},
    {"D8_4", upper_mirrored, upper_mirrored, upper_mirrored, upper_mirrored, 1, 1},
    {.name = "8x32", .width = 32},
    {.name = "4x64", .width = 64},
    {.name = "2x128", .width = 128},
    {.name = "1x256", .width = 256},
}};

Symmetry find_symmetry(std::string_view name) {
    std::vector<std::string_view> names;
    for (const Symmetry& symmetry : symmetries) {
        if (io::lower_case(symmetry.name) == io::lower_case(name)) return symmetry;
        names.push_back(symmetry.name);
    }
    throw input_error("there is no symmetry '{}'; choose one of {}", io::printable(name), fmt::join(names, ", "));
}

}  // namespace

std::string symmetry_named(std::string_view symmetry) {
    return std::string(find_symmetry(symmetry).name);
}

Point origin_in_apgsearch(std::string_view name) {
    const Symmetry symmetry = find_symmetry(name);
    const std::int64_t offset = symmetry.name == "C1" || symmetry.name == "D2_x" ? 8 : 0;
    return {offset + symmetry.width - 1, offset};
}

std::vector<Placement> placements_of(std::string_view name, std::string_view seed) {
    Symmetry symmetry = find_symmetry(name);
    // Some releases of apgsearch, whose seeds start so, left this one untransposed, and Catagolue follows them.
    if (symmetry.name == "C2_2" && seed.starts_with("l_")) symmetry.square = symmetry.north_west = plain;
    std::vector<Placement> placements;
    for (unsigned i = 0; i < 256; ++i) {
        const std::int64_t x = i % symmetry.width, y = i / symmetry.width;
        const auto place = [&](Square square, Point cell) {
            const bool swapped =
                square == transposed || (square == upper_mirrored && x < y) || (square == lower_mirrored && x > y);
            if (square != none) placements.push_back({cell, swapped ? i % 16 * 16 + i / 16 : i});
        };
        place(symmetry.square, {x, y});
        place(symmetry.north, {x, -symmetry.gap_y - y});
        place(symmetry.west, {-symmetry.gap_x - x, y});
        place(symmetry.north_west, {-symmetry.gap_x - x, -symmetry.gap_y - y});
    }
    return placements;
}

analysis::CellList hash_soup(std::string_view text, const std::vector<Placement>& placements) {
    os::Sha256 hash;
    hash.add(std::as_bytes(std::span(text)));
    const auto digest = hash.finish();
    std::vector<Point> cells;
    for (const auto& [cell, bit] : placements) {
        if ((digest.at(bit / 8) << bit % 8 & 0x80) != 0) cells.push_back(cell);
    }
    return analysis::in_order(std::move(cells));
}

Pattern hash_soup_pattern(std::string_view text, std::string_view symmetry, const Overrides& overrides) {
    Pattern pattern{overrides.apply("")};
    pattern.cells = Cells(pattern.automaton.rule.states);
    const std::vector<Placement> placements = placements_of(symmetry, text);
    Box box;
    for (const auto& [cell, bit] : placements) box = box.joined({cell.x, cell.y, cell.x, cell.y});
    const Grid& grid = pattern.automaton.grid;
    const Point corner = grid.is_plane() ? Point{box.x0, box.y0} : default_corner(grid, box.width(), box.height());
    for (const Point cell : analysis::moved(hash_soup(text, placements), {corner.x - box.x0, corner.y - box.y0}))
        pattern.cells.set(cell, 1);
    return pattern;
}

}  // namespace lockstep::life::census
