#pragma once

#include "life/pattern.hpp"
#include "life/window.hpp"
#include "runtime/tunable.hpp"

#include <memory>

namespace lockstep::runtime {
class Device;
}

namespace lockstep::life {

/// Holds a pattern and evolves it.
class Engine {
public:
    virtual ~Engine() = default;

    /// Runs for about a tenth of a second: at least one generation, and at most `most`. Returns how many it ran.
    virtual std::uint64_t advance(std::uint64_t most) = 0;

    [[nodiscard]] virtual Cells cells() const = 0;
    [[nodiscard]] virtual Census census() const { return Census::of(cells()); }
    [[nodiscard]] virtual std::vector<std::uint32_t> look(const Window& window) const {
        return window.values_of(cells());
    }

    void advance_exactly(std::uint64_t generations) {
        while (generations > 0) generations -= advance(generations);
    }
};

/// The engine that suits the pattern's grid; the serial reference if `device` is null.
std::unique_ptr<Engine> make_engine(const Pattern& pattern, runtime::Device* device);

std::unique_ptr<Engine> make_reference_engine(const Pattern& pattern);

/// For a finite `grid` whose cells lie in `box`, with an option to keep one pair of its edges dead.
struct Arena {
    Grid grid;
    Box box;
    bool dead_sides = false, dead_top = false;
};
std::unique_ptr<Engine> make_grid_engine(const Rule& rule, const Arena& arena, const Cells& cells,
                                         runtime::Device& device);

/// For the unbounded plane.
std::unique_ptr<Engine> make_plane_engine(const Pattern& pattern, runtime::Device& device);

std::vector<runtime::Tunable> grid_tunables(const runtime::Device& device);

}  // namespace lockstep::life
