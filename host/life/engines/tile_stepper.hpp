#pragma once

#include "life/cells.hpp"
#include "life/rule.hpp"
#include "runtime/device.hpp"

#include <array>

namespace lockstep::life {

/// The columns and the rows of a tile that hold some kind of cell, a bit for each.
struct Footprint {
    std::uint64_t columns = 0, rows = 0;

    [[nodiscard]] bool empty() const { return rows == 0; }
};

/// A pool of tiles on a device, and the kernel that advances them. kernels/life/tiles.cl describes the layout.
class TileStepper {
public:
    static constexpr std::int32_t depth = 32;
    static constexpr std::uint32_t empty_slot = 0;

    struct Task {
        std::array<std::uint32_t, 9> source;  ///< the slots of the tile and its neighbours, row by row
        std::uint32_t target;
        std::int32_t top, bottom;  ///< the window of tile and halo has no cell above row `top`, or from `bottom` on
    };
    struct Outcome {
        Footprint changed, occupied;
    };

    /// The pool starts with the tiles of `cells`, in their order, from slot 1.
    TileStepper(const Rule& rule, const Cells& cells, runtime::Device& device);

    /// A slot with undefined contents.
    std::uint32_t allocate();
    void release(std::uint32_t slot);

    /// Advances each task's tile from `generation` by `steps`, at most `depth`.
    const std::vector<Outcome>& run(std::span<const Task> tasks, std::uint64_t generation, std::int32_t steps);

    /// The tile in slot s starts at word s * tile_words().
    [[nodiscard]] runtime::Mapped<const std::uint64_t> words() const {
        return pool_.map_for_reading(slots_ * tile_words_);
    }
    [[nodiscard]] std::size_t tile_words() const { return tile_words_; }

private:
    void grow_pool();

    Rule rule_;
    runtime::Device& device_;
    std::size_t tile_words_;
    unsigned tiles_an_item_;  ///< in the CPU shape
    runtime::Extent group_;
    runtime::Kernel kernel_;
    std::size_t slots_;  ///< handed out so far
    std::vector<std::uint32_t> released_;
    runtime::Buffer<std::uint64_t> pool_;
    std::size_t tasks_a_launch_;

    runtime::Buffer<Outcome> device_outcomes_;
    std::vector<Outcome> outcomes_;
};

}  // namespace lockstep::life
