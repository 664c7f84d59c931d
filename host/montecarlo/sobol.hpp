#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace lockstep::montecarlo {

/// One replicate of Sobol's sequence with Joe and Kuo's direction numbers, scrambled by a random lower-triangular
/// matrix and a random digital shift (Matousek, 1998). A coordinate is a 64-bit fraction.
class ScrambledSobol {
public:
    static constexpr unsigned index_bits = 56;
    using Directions = std::array<std::uint64_t, index_bits>;

    ScrambledSobol(std::uint32_t dimensions, std::uint64_t seed, std::uint32_t replicate);

    /// Before scrambling.
    static Directions directions(std::uint32_t dimension);

    /// The sequence is linear: point(a ^ b) is point(a) ^ offset(b).
    [[nodiscard]] std::uint64_t offset(std::uint32_t dimension, std::uint64_t index) const;
    [[nodiscard]] std::uint64_t point(std::uint32_t dimension, std::uint64_t index) const {
        return shifts_[dimension] ^ offset(dimension, index);
    }

private:
    std::vector<Directions> directions_;
    std::vector<std::uint64_t> shifts_;
};

}  // namespace lockstep::montecarlo
