#pragma once
// A neighbourhood's count as a short sum of entries from the tables of kernels/life/range.cl.

#include "life/rules/larger_than_life.hpp"

#include <array>

namespace lockstep::life {

/// One weighted read of a table of running sums, as in a filter. A cell's count is the sum of its taps.
struct Tap {
    int table = 0, dx = 0, dy = 0;
    int weight = 0;
};

struct Taps {
    int tables = 1;
    std::array<std::vector<Tap>, 2> lists;  ///< the second list is for the odd cells of a triangular grid
    /// The taps give the middle cell the weight of the one beside it, which saves some. So a live cell's count is too
    /// high by this.
    int middle_excess = 0;

    /// No tap is further from the cell than the range plus this many cells.
    static constexpr int overreach = 2;

    explicit Taps(const LargerThanLife& rule);

    [[nodiscard]] std::size_t size() const { return lists[0].size() + lists[1].size(); }
};

}  // namespace lockstep::life
