#pragma once

#include "life/cells.hpp"

namespace lockstep::life {

/// What a screen shows of a pattern: a rectangle of square blocks, each 2^shift cells a side. Blocks lie on multiples
/// of their side, so a picture does not shimmer when the window moves.
///
/// A block's value is its population, which stops at 2^32 - 1, or for a single cell its state.
struct Window {
    static constexpr unsigned max_shift = 56;
    static constexpr std::uint32_t max_side = 4096;

    Point corner;  ///< counted in blocks
    std::uint32_t columns = 1, rows = 1;
    unsigned shift = 0;

    [[nodiscard]] std::size_t size() const { return std::size_t{columns} * rows; }
    /// The blocks that meet a box of cells, counted from the window's corner; nothing if there are none.
    [[nodiscard]] std::optional<Box> blocks_meeting(const Box& cells) const;

    /// Throws InputError if the window is empty, too large or too far out.
    void validate() const;

    /// The blocks' values, row by row, worked out on the host.
    [[nodiscard]] std::vector<std::uint32_t> values_of(const Cells& cells) const;
    /// The blocks' values, worked out from the populations of smaller blocks.
    [[nodiscard]] std::vector<std::uint32_t> values_of(const Window& finer, std::span<const std::uint32_t> parts) const;
};

}  // namespace lockstep::life
