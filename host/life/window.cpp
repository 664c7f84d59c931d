#include "life/window.hpp"

#include "io/error.hpp"

#include <algorithm>
#include <limits>

namespace lockstep::life {
namespace {

void add_saturating(std::uint32_t& value, std::uint32_t added) {
    value += std::min(added, std::numeric_limits<std::uint32_t>::max() - value);
}

}  // namespace

std::optional<Box> Window::blocks_meeting(const Box& cells) const {
    const Box blocks{std::max<std::int64_t>((cells.x0 >> shift) - corner.x, 0),
                     std::max<std::int64_t>((cells.y0 >> shift) - corner.y, 0),
                     std::min<std::int64_t>((cells.x1 >> shift) - corner.x, columns - 1),
                     std::min<std::int64_t>((cells.y1 >> shift) - corner.y, rows - 1)};
    if (blocks.x0 > blocks.x1 || blocks.y0 > blocks.y1) return std::nullopt;
    return blocks;
}

void Window::validate() const {
    if (columns < 1 || rows < 1 || columns > max_side || rows > max_side)
        throw input_error("a window cannot be {}x{}; each side is 1 to {} blocks", columns, rows, max_side);
    if (shift > max_shift) throw input_error("a window's blocks are at most 2^{} cells a side; zoom in", max_shift);
    const std::int64_t most = Cells::max_coordinate >> shift;
    if (corner.x < -most || corner.x > most || corner.y < -most || corner.y > most)
        throw input_error("the window is more than 2^61 cells from the origin, where no pattern lies");
}

std::vector<std::uint32_t> Window::values_of(const Cells& cells) const {
    constexpr std::int64_t side = Cells::tile_side;
    const std::int64_t piece = std::min(std::int64_t{1} << shift, side);  // of a tile's row, that lies in one block
    std::vector<std::uint32_t> values(size());
    for (const auto& [place, tile] : cells.tiles()) {
        const Point first{place.x * side, place.y * side};
        if (!blocks_meeting({first.x, first.y, first.x + side - 1, first.y + side - 1})) continue;
        for (std::int64_t y = 0; y < side; ++y) {
            const std::int64_t row = ((first.y + y) >> shift) - corner.y;
            if (row < 0 || row >= rows) continue;
            for (std::uint64_t left = cells.occupied(tile, y); left != 0;) {
                const std::int64_t x = std::countr_zero(left) & -piece;
                const std::uint64_t found = left & low_bits(piece) << x;
                left ^= found;
                const std::int64_t column = ((first.x + x) >> shift) - corner.x;
                if (column < 0 || column >= columns) continue;
                add_saturating(values[row * columns + column],
                               shift == 0 ? cells.state_in(tile, x, y) : std::popcount(found));
            }
        }
    }
    return values;
}

std::vector<std::uint32_t> Window::values_of(const Window& finer, std::span<const std::uint32_t> parts) const {
    std::vector<std::uint32_t> values(size());
    for (std::int64_t i = 0; i < std::ssize(parts); ++i) {
        const std::int64_t column = ((finer.corner.x + i % finer.columns) >> (shift - finer.shift)) - corner.x;
        const std::int64_t row = ((finer.corner.y + i / finer.columns) >> (shift - finer.shift)) - corner.y;
        if (column >= 0 && column < columns && row >= 0 && row < rows)
            add_saturating(values[row * columns + column], parts[i]);
    }
    return values;
}

}  // namespace lockstep::life
