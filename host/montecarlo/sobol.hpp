#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace lockstep::montecarlo {

/// One replicate of a randomised Sobol' sequence. A coordinate is a 64-bit fraction.
/// - The sequence: Sobol', "On the distribution of points in a cube and the approximate evaluation of integrals", USSR
///   Comput. Math. Math. Phys. 7(4), 1967.
/// - Its direction numbers: Joe and Kuo, "Constructing Sobol sequences with better two-dimensional projections", SIAM
///   J. Sci. Comput. 30(5), 2008.
/// - Its scrambling, by a random lower-triangular matrix and a random digital shift: Matousek, "On the L2-discrepancy
///   for anchored boxes", J. Complexity 14(4), 1998.
class ScrambledSobol {
public:
    static constexpr unsigned index_bits = 56;
    /// Those that Boost has direction numbers for. The others draw theirs at random, anew for each replicate.
    static constexpr std::uint32_t tabulated_dimensions = 3667;
    using Directions = std::array<std::uint64_t, index_bits>;

    ScrambledSobol(std::uint32_t dimensions, std::uint64_t seed, std::uint32_t replicate);

    /// A tabulated dimension's direction numbers before scrambling.
    static Directions directions(std::uint32_t dimension);

    /// The sequence is linear: point(a ^ b) is point(a) ^ offset(b).
    [[nodiscard]] std::uint64_t offset(std::uint32_t dimension, std::uint64_t index) const;
    [[nodiscard]] std::uint64_t point(std::uint32_t dimension, std::uint64_t index) const {
        return shifts_[dimension] ^ offset(dimension, index);
    }

    /// Appends what a device needs of a dimension: its scrambled direction numbers, and then its shift.
    void append_to(std::vector<std::uint64_t>& table, std::uint32_t dimension) const;

private:
    std::vector<Directions> directions_;
    std::vector<std::uint64_t> shifts_;
};

}  // namespace lockstep::montecarlo
