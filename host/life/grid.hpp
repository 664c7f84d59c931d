#pragma once

#include "life/cells.hpp"

#include <string>
#include <string_view>

namespace lockstep::life {

/// Where cells can live, and how the edges join. The default is the unbounded plane.
struct Grid {
    static constexpr std::int64_t max_side = std::int64_t{1} << 22;
    static constexpr std::int64_t max_cells = std::int64_t{1} << 36;

    enum class Edges {
        dead,
        joined,  ///< opposite edges: a torus, or with twists a Klein bottle or a cross-surface
        sphere,  ///< the top to the left, and the bottom to the right
    };

    std::int64_t width = 0, height = 0;  ///< 0 is infinite
    Edges edges = Edges::dead;
    bool twist_x = false, twist_y = false;  ///< crossing the top mirrors x; crossing a side mirrors y
    /// Added to x on crossing the bottom, and to y on crossing the right side. A twisted edge subtracts it after
    /// mirroring.
    std::int64_t shift_x = 0, shift_y = 0;

    [[nodiscard]] bool is_plane() const { return width == 0 && height == 0; }
    [[nodiscard]] bool is_finite() const { return width != 0 && height != 0; }
    /// Whether the grid has dead edges, or is a torus without a shift.
    [[nodiscard]] bool is_plain() const {
        return edges != Edges::sphere && !twist_x && !twist_y && shift_x == 0 && shift_y == 0;
    }

    /// The grid's cells, centred on the origin as in Golly. An infinite side reaches far past any cell.
    [[nodiscard]] Box box() const;

    /// The grid as Golly writes it after a rule: ":T64,64", or nothing for the plane.
    [[nodiscard]] std::string suffix() const;

    /// Throws InputError if the grid is too large.
    void validate() const;

    bool operator==(const Grid&) const = default;
};

/// Reads what follows the colon in a rule.
Grid parse_grid(std::string_view suffix);

}  // namespace lockstep::life
