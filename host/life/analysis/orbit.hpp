#pragma once

#include "life/analysis/serial_plane.hpp"

namespace lockstep::life::analysis {

/// All the phases of cells that come back: a still life, an oscillator, a spaceship, or several that move as one.
struct Orbit {
    /// The most cells in all its phases together.
    static constexpr std::size_t max_cells = std::size_t{1} << 23;

    std::vector<CellList> phases;
    Point displacement;  ///< in one period

    [[nodiscard]] std::int64_t period() const { return std::ssize(phases); }
    [[nodiscard]] bool moves() const { return displacement != Point{}; }
    /// The box around all the phases.
    [[nodiscard]] Box box() const;
    [[nodiscard]] CellList envelope() const;
    /// The cells so many generations after the first phase, or before it.
    [[nodiscard]] CellList at(std::int64_t generation) const;
};

/// The orbit of `cells` alone on the plane, if they come back within `longest` generations.
std::optional<Orbit> find_orbit(const RuleTable& rule, const CellList& cells, std::uint64_t longest);

/// A box that moves evenly, and always holds an orbit's cells.
class Track {
public:
    explicit Track(const Orbit& orbit);
    /// A track that stands still.
    explicit Track(const Box& box) : box_(box) {}
    /// A box that moves by `displacement` in `period` generations.
    Track(const Box& box, Point displacement, std::int64_t period)
        : origin_{box.x0, box.y0}, box_{0, 0, (box.x1 - box.x0) * period, (box.y1 - box.y0) * period},
          displacement_(displacement), period_(period) {}

    [[nodiscard]] bool keeps_pace_with(const Track& other) const;
    /// Whether any cell can ever see both tracks.
    [[nodiscard]] bool meets(const Track& other) const;
    /// Whether this track is yet to cross the line along which `other` moves, or has only just done so.
    [[nodiscard]] bool nears_line_of(const Track& other) const;
    /// This track, shifted by `by`.
    [[nodiscard]] Track moved(Point by) const;

private:
    Point origin_;
    Box box_;  ///< from the origin, in units of 1 / period
    Point displacement_;
    std::int64_t period_ = 1;
};

}  // namespace lockstep::life::analysis
