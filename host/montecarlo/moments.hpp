#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace lockstep::montecarlo {

/// The count, mean, variance and range of some values.
struct Moments {
    std::uint64_t count = 0;
    double mean = 0;
    double squares = 0;  ///< the sum of the squared distances from the mean
    double minimum = std::numeric_limits<double>::infinity();
    double maximum = -std::numeric_limits<double>::infinity();

    [[nodiscard]] Moments merged(const Moments& other) const;
    /// The unbiased estimate; 0 for a single value.
    [[nodiscard]] double variance() const { return count < 2 ? 0 : squares / static_cast<double>(count - 1); }

    bool operator==(const Moments&) const = default;
};

/// Joins a long row of moments as a balanced tree, in constant memory, so that rounding errors grow only with the
/// logarithm of their number.
class MomentTree {
public:
    /// Adds the total of the next `leaves` leaves. `leaves` is a power of two that divides the number so far.
    void add(Moments moments, std::uint64_t leaves = 1);
    [[nodiscard]] Moments total() const;

private:
    std::uint64_t leaves_ = 0;
    std::vector<Moments> subtrees_;  ///< one for each set bit of `leaves_`, the largest first
};

/// The factor by which a standard error from `count` values widens to a 95% interval.
double student_factor(std::uint64_t count);

/// The factor by which a standard uncertainty widens to an interval of that probability.
double coverage_factor(double degrees_of_freedom, double probability);

}  // namespace lockstep::montecarlo
