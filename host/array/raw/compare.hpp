#pragma once

#include "array/array.hpp"

namespace lockstep::array::raw {

/// How two arrays of one size differ. A distance counts the numbers of the first array's type that lie between two
/// values: units in the last place for reals, and ones for integers.
struct Difference {
    static constexpr std::uint64_t from_nan = ~std::uint64_t{0};

    std::uint64_t first = 0, count = 0;  ///< the first element that differs, and how many do
    Number found, wanted;                ///< there
    std::uint64_t distance = 0, largest_distance = 0;

    /// "c[3] is 1.5 A, and 1.25 B (4 ulps apart); 7 of 10 elements differ, by up to 9 ulps".
    [[nodiscard]] std::string text(std::string_view name, const Shape& shape, std::string_view a,
                                   std::string_view b) const;
};

struct Tolerance {
    std::uint64_t ulps = 0;     ///< for reals
    bool zeros_differ = false;  ///< whether, without any ulps, -0 differs from 0
};

/// Any NaN equals any other, since OpenCL leaves their bits open. Wanted reals are rounded to the type that was found.
std::optional<Difference> compare(const Array& found, const Array& wanted, Tolerance tolerance);

}  // namespace lockstep::array::raw
