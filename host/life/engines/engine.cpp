#include "life/engines/engine.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "life/quadtree.hpp"

#include <limits>

namespace lockstep::life {
namespace {

/// For a grid with one infinite side, and for Larger than Life on the plane: a finite grid with room for the pattern,
/// replaced when it may run out of room.
class GrowingEngine final : public Engine {
public:
    GrowingEngine(const Pattern& pattern, runtime::Device& device) : automaton_(pattern.automaton), device_(device) {
        surround(pattern.cells);
    }

    std::uint64_t advance(std::uint64_t most) override {
        if (is_empty_) return most;
        return within_room(most, [&](std::uint64_t fitting) { return inner_->advance(fitting); });
    }

    std::uint64_t advance_counting(std::uint64_t most, std::uint64_t every, Populations& populations) override {
        return within_room(
            most, [&](std::uint64_t fitting) { return inner_->advance_counting(fitting, every, populations); });
    }

    [[nodiscard]] Cells cells() const override { return inner_->cells(); }

    [[nodiscard]] CellCount count() const override { return inner_->count(); }

    [[nodiscard]] std::vector<std::uint32_t> window_values(const Window& window) const override {
        return inner_->window_values(window);
    }

private:
    template <class Advance>
    std::uint64_t within_room(std::uint64_t most, Advance&& advance_inner) {
        if (room_ == 0) find_room();
        const std::uint64_t done = advance_inner(std::min(most, room_));
        room_ -= done;
        return done;
    }

    /// The finite grid for cells within a box.
    [[nodiscard]] Box box_around(const Box& occupied) const {
        const Grid& grid = automaton_.grid;
        const std::int64_t range = automaton_.rule.range;
        const auto margin = [&](std::int64_t side) {
            return std::max({range == 1 ? std::int64_t{256} : 64, 2 * range, side / 8});
        };
        const Box all = grid.box(), wide = occupied.grown(margin(occupied.width()), margin(occupied.height()));
        const Box &across = grid.width == 0 ? wide : all, &down = grid.height == 0 ? wide : all;
        return {across.x0, down.y0, across.x1, down.y1};
    }

    /// The generations in which no cell can leave `box`. Nothing moves further than the range in one.
    [[nodiscard]] std::uint64_t room_in(const Box& box, const Box& occupied) const {
        std::int64_t cells = Grid::max_side;
        if (automaton_.grid.width == 0) cells = std::min({cells, occupied.x0 - box.x0, box.x1 - occupied.x1});
        if (automaton_.grid.height == 0) cells = std::min({cells, occupied.y0 - box.y0, box.y1 - occupied.y1});
        return cells / automaton_.rule.range;
    }

    /// Most patterns are slower than they could be, so the grid often serves for longer.
    void find_room() {
        const auto occupied = inner_->count().box;
        is_empty_ = !occupied;
        if (occupied) {
            const Box wanted = box_around(*occupied);
            const std::uint64_t room = room_in(box_, *occupied);
            if (4 * room <= room_in(wanted, *occupied) || box_.width() > 2 * wanted.width() ||
                box_.height() > 2 * wanted.height())
                return surround(cells());
            room_ = room;
        } else {
            room_ = std::numeric_limits<std::uint64_t>::max();
        }
    }

    void surround(const Cells& cells) {
        const Grid& grid = automaton_.grid;
        const Box occupied = cells.box().value_or(Box{}), box = box_around(occupied);
        if (box.width() > Grid::max_side || box.height() > Grid::max_side ||
            box.width() * box.height() > Grid::max_cells) {
            throw input_error("under {} a pattern's bounding box is limited to {} cells a side and 2^36 in all, and "
                              "this one is near or past that; run fewer generations",
                              automaton_.name(), io::with_commas(Grid::max_side));
        }
        const bool dead = grid.edges == Grid::Edges::dead;
        const Arena arena{{box.width(), box.height(), grid.edges},
                          box,
                          dead || grid.width == 0,
                          dead || grid.height == 0,
                          (box.x0 + grid.width / 2 + box.y0 + grid.height / 2) % 2 != 0};
        inner_ = make_grid_engine(automaton_.rule, arena, cells, device_);
        box_ = box;
        room_ = room_in(box, occupied);
    }

    Automaton automaton_;
    runtime::Device& device_;
    std::unique_ptr<Engine> inner_;
    Box box_;
    std::uint64_t room_ = 0;
    bool is_empty_ = false;
};

}  // namespace

std::unique_ptr<Engine> make_engine(const Pattern& pattern, runtime::Target target) {
    if (pattern.tree) return make_engine({pattern.automaton, pattern.tree->cells(), pattern.generation}, target);
    const Grid& grid = pattern.automaton.grid;
    if (target.is_reference()) return make_reference_engine(pattern);
    runtime::Device& device = target.device();
    if (grid.is_plane() && pattern.automaton.rule.range == 1) return make_plane_engine(pattern, device);
    if (!grid.is_finite()) return std::make_unique<GrowingEngine>(pattern, device);
    return make_grid_engine(pattern.automaton.rule, Arena::of(grid), pattern.cells, device);
}

}  // namespace lockstep::life
