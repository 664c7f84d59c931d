#include "montecarlo/moments.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <bit>

namespace lockstep::montecarlo {

// Chan, Golub and LeVeque, "Updating formulae and a pairwise algorithm for computing sample variances",
// STAN-CS-79-773, 1979.
Moments Moments::merged(const Moments& other) const {
    if (count == 0) return other;
    const double share = static_cast<double>(other.count) / static_cast<double>(count + other.count);
    const double gap = other.mean - mean;
    return {count + other.count, mean + gap * share,
            squares + other.squares + gap * gap * share * static_cast<double>(count), std::min(minimum, other.minimum),
            std::max(maximum, other.maximum)};
}

void MomentTree::add(Moments moments, std::uint64_t leaves) {
    for (std::uint64_t carry = leaves_ >> std::countr_zero(leaves); carry % 2 == 1; carry /= 2) {
        moments = subtrees_.back().merged(moments);
        subtrees_.pop_back();
    }
    subtrees_.push_back(moments);
    leaves_ += leaves;
}

Moments MomentTree::total() const {
    Moments all;
    for (const Moments& subtree : subtrees_) all = all.merged(subtree);
    return all;
}

double student_factor(std::uint64_t count) {
    return coverage_factor(static_cast<double>(std::max<std::uint64_t>(count, 2) - 1), 0.95);
}

// Six decimals are plenty, and make the factor the same with every maths library.
double coverage_factor(double degrees_of_freedom, double probability) {
    const boost::math::students_t distribution(std::min(degrees_of_freedom, 999'999'999.0));
    return std::round(1e6 * quantile(distribution, 0.5 + probability / 2)) / 1e6;
}

}  // namespace lockstep::montecarlo
