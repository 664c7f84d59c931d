#pragma once

#include "life/snapshot.hpp"
#include "life/soup.hpp"
#include "life/window.hpp"
#include "runtime/tunable.hpp"

#include <algorithm>
#include <memory>

namespace lockstep::life {

using Populations = std::vector<Population>;

/// Holds a pattern and evolves it.
class Engine {
public:
    virtual ~Engine() = default;

    /// Runs for about a tenth of a second: at most `most` generations. Returns how many it ran. Only HashLife may
    /// return 0, while it is in the middle of a long step.
    virtual std::uint64_t advance(std::uint64_t most) = 0;

    /// Runs as `advance` does, and adds the population after every `every` generations to `populations`, for as long as
    /// the engine can do that without waiting for its device. It passes no such generation that it has not counted.
    virtual std::uint64_t advance_counting(std::uint64_t most, std::uint64_t every, Populations& /*populations*/) {
        return advance(std::min(most, every));
    }

    [[nodiscard]] virtual Cells cells() const = 0;
    [[nodiscard]] virtual CellCount count() const { return CellCount::of(cells()); }
    /// How many tiles are occupied.
    [[nodiscard]] virtual std::uint64_t tiles() const { return cells().tiles().size(); }
    [[nodiscard]] virtual std::vector<std::uint32_t> window_values(const Window& window) const {
        return window.values_of(cells());
    }
    /// The cells part by part. Null unless they lie on several devices, and so should not be gathered without need.
    [[nodiscard]] virtual const CellSource* parts() const { return nullptr; }
    /// The cells as a tree. Null unless HashLife has them.
    [[nodiscard]] virtual std::shared_ptr<const Quadtree> tree() const { return nullptr; }
    [[nodiscard]] virtual std::uint64_t hashed_generations() const { return 0; }

    void advance_exactly(std::uint64_t generations) {
        while (generations > 0) generations -= advance(generations);
    }
};

/// The cell engine that suits the pattern's grid, or the serial reference.
std::unique_ptr<Engine> make_engine(const Pattern& pattern, runtime::Target target);

/// The engine for a finite grid with a soup, which never leaves the device.
std::unique_ptr<Engine> make_soup_engine(const Automaton& automaton, const Soup& soup, runtime::Device& device,
                                         const runtime::Progress& progress);

std::unique_ptr<Engine> make_reference_engine(const Pattern& pattern);
/// The serial reference for Larger than Life.
std::unique_ptr<Engine> make_range_reference(const Pattern& pattern);

/// The rectangle that a bounded engine computes: a finite `grid` whose cells lie in `box`. One pair of its edges may be
/// kept dead.
struct Arena {
    Grid grid;
    Box box;
    bool dead_sides = false, dead_top = false;
    bool starts_odd = false;  ///< whether the first cell is an odd one of a triangular grid

    static Arena of(const Grid& grid) {
        return {grid, grid.box(), grid.edges == Grid::Edges::dead, grid.edges == Grid::Edges::dead};
    }
    /// The box of `count` rows. `first` counts from the top.
    [[nodiscard]] Box rows(std::int64_t first, std::int64_t count) const {
        return {box.x0, box.y0 + first, box.x1, box.y0 + first + count - 1};
    }
};
std::unique_ptr<Engine> make_grid_engine(const Rule& rule, const Arena& arena, const Cells& cells,
                                         runtime::Device& device);

/// The bytes that `rows` of an arena take on a device. Throws SystemError if it does not have them.
std::uint64_t require_grid_memory(const Rule& rule, const Arena& arena, std::int64_t rows, runtime::Device& device);

/// The engine that splits a grid over the execution's pool. It starts from `soup` if there is one. Throws InputError if
/// the grid cannot be split.
std::unique_ptr<Engine> make_split_engine(const Pattern& pattern, const std::optional<Soup>& soup,
                                          const runtime::Execution& execution);

/// The engine for the unbounded plane, and a range of 1.
std::unique_ptr<Engine> make_plane_engine(const Pattern& pattern, runtime::Device& device);

std::vector<runtime::Tunable> grid_tunables(const runtime::Device& device);

}  // namespace lockstep::life
