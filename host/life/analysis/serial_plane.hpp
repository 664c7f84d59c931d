#pragma once

#include "life/analysis/cell_list.hpp"
#include "life/rule.hpp"

namespace lockstep::life::analysis {

/// Throws InputError, which says that `what` cannot be done, unless the rule has two states, is isotropic on the square
/// grid and lacks B0. Only then do objects have apgcodes that rotations and reflections leave alone.
void check_rule(const Rule& rule, std::string_view what);

/// A rule that `check_rule` accepts, as a table from three rows of six cells to the next states of the middle four.
class RuleTable {
public:
    explicit RuleTable(const Rule& rule);

    [[nodiscard]] bool lives(unsigned block) const { return lives_[block]; }
    /// The next states of the middle four cells. Only the lowest six bits of each row count.
    [[nodiscard]] std::uint32_t next(std::uint64_t above, std::uint64_t here, std::uint64_t below) const {
        return fours_[(above & 63) | (here & 63) << 6 | (below & 63) << 12];
    }

private:
    std::bitset<block::count> lives_;
    std::vector<std::uint8_t> fours_;
};

/// The unbounded plane on the host, one generation at a time. It looks up only the cells that have a neighbour which
/// differs from two generations before, so still lifes and blinkers cost nothing.
class SerialPlane {
public:
    /// `rule` must outlive the plane.
    SerialPlane(const RuleTable& rule, const CellList& cells);

    void step();

    /// The generation, counted from 0 at the start.
    [[nodiscard]] std::uint64_t generation() const { return generation_; }
    [[nodiscard]] std::uint64_t population() const { return populations_.at(generation_ % 2); }
    /// The tiles of 32 x 32 cells that the plane has ever needed.
    [[nodiscard]] std::size_t tiles() const { return tiles_.size(); }
    /// The rows of tiles that it has computed, to which its time is about proportional.
    [[nodiscard]] std::uint64_t work() const { return work_; }
    [[nodiscard]] bool is_alive(Point cell) const;
    [[nodiscard]] CellList cells() const;

    void restart_envelope();
    /// The cells that have lived since the generation before `restart_envelope`.
    [[nodiscard]] CellList envelope() const;

private:
    using Rows = std::array<std::uint32_t, 32>;

    /// 32 x 32 cells in two generations. Of each pair, entry 0 belongs to the even generations.
    struct Tile {
        Point place;
        std::array<Rows, 2> cells{}, due{};
        std::array<std::uint32_t, 2> due_rows{};
        Rows envelope{};
        std::array<std::uint32_t, 9> around{};  ///< the neighbouring tiles, row by row from the north-west
        bool is_linked = false;
    };

    std::uint32_t tile_at(Point place);
    void link(std::uint32_t index);
    void mark_around(const Tile& tile, int y, std::uint32_t columns, unsigned side);
    void step_tile(Tile& tile);
    [[nodiscard]] std::uint64_t wide_row(const Tile& tile, int y) const;
    [[nodiscard]] CellList listed(const std::function<const Rows&(const Tile&)>& rows_of) const;

    const RuleTable* rule_;
    Point origin_;  ///< the cell from which tiles are counted
    std::vector<Tile> tiles_;
    std::unordered_map<Point, std::uint32_t, PointHash> indices_;
    std::array<std::vector<std::uint32_t>, 2> due_tiles_;
    std::array<std::uint64_t, 2> populations_{};
    std::uint64_t generation_ = 0, work_ = 0;
};

}  // namespace lockstep::life::analysis
