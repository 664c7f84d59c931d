#include "life/engines/engine.hpp"

#include "life/quadtree.hpp"
#include "lockstep/error.hpp"

#include <fmt/core.h>

namespace lockstep::life {
namespace {

/// For a grid with one infinite side: a finite one with room for the pattern, replaced when it may run out of room.
class TubeEngine final : public Engine {
public:
    TubeEngine(const Pattern& pattern, runtime::Device& device) : automaton_(pattern.automaton), device_(device) {
        surround(pattern.cells);
    }

    std::uint64_t advance(std::uint64_t most) override {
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
        if (room_ == 0) surround(cells());
        const std::uint64_t done = advance_inner(std::min(most, room_));
        room_ -= done;
        return done;
    }

    void surround(const Cells& cells) {
        const Grid& tube = automaton_.grid;
        const bool long_in_x = tube.width == 0;
        const Box occupied = cells.box().value_or(Box{});
        const std::int64_t margin = std::max<std::int64_t>(256, (long_in_x ? occupied.width() : occupied.height()) / 8);
        const Box wide = occupied.grown(margin, margin);
        const Box box = long_in_x ? Box{wide.x0, tube.box().y0, wide.x1, tube.box().y1}
                                  : Box{tube.box().x0, wide.y0, tube.box().x1, wide.y1};
        const bool dead = tube.edges == Grid::Edges::dead;
        const Arena arena{{box.width(), box.height(), tube.edges}, box, dead || long_in_x, dead || !long_in_x};
        if (box.width() > Grid::max_side || box.height() > Grid::max_side) {
            throw InputError(fmt::format("the pattern is near or past the limit of {} cells along the infinite side of "
                                         "{}; run fewer generations, or on the unbounded plane",
                                         Grid::max_side, tube.suffix()));
        }
        arena.grid.validate();
        inner_.reset();
        inner_ = make_grid_engine(automaton_.rule, arena, cells, device_);
        room_ = margin;  // nothing moves faster than one cell a generation
    }

    Automaton automaton_;
    runtime::Device& device_;
    std::unique_ptr<Engine> inner_;
    std::uint64_t room_ = 0;
};

}  // namespace

std::unique_ptr<Engine> make_engine(const Pattern& pattern, runtime::Device* device) {
    if (pattern.tree) return make_engine({pattern.automaton, pattern.tree->cells(), pattern.generation}, device);
    const Grid& grid = pattern.automaton.grid;
    if (device == nullptr) return make_reference_engine(pattern);
    if (grid.is_plane()) return make_plane_engine(pattern, *device);
    if (!grid.is_finite()) return std::make_unique<TubeEngine>(pattern, *device);
    return make_grid_engine(pattern.automaton.rule, Arena::of(grid), pattern.cells, *device);
}

}  // namespace lockstep::life
