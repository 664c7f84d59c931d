#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace lockstep::life {

/// A rule that counts the live cells in a large neighbourhood (Evans, "Larger than Life: it's so nonlinear", 1996).
struct LargerThanLife {
    struct Interval {
        std::int32_t first = 0, last = 0;
    };

    int range = 1;
    std::vector<std::int16_t> weights;  ///< of a square of 2 * range + 1 cells a side, row by row
    bool is_triangular = false;         ///< a cell with odd x + y, from a grid's corner, has the weights upside down
    std::vector<Interval> birth, survival;

    [[nodiscard]] std::size_t index(int dx, int dy) const { return (dy + range) * (2 * range + 1) + dx + range; }
    [[nodiscard]] int weight(int dx, int dy) const { return weights[index(dx, dy)]; }

    /// Whether a cell is born or survives with that count.
    [[nodiscard]] bool lives(bool alive, std::int32_t count) const {
        return std::ranges::any_of(alive ? survival : birth, [&](const Interval& counts) {
            return count >= counts.first && count <= counts.last;
        });
    }
};

}  // namespace lockstep::life
