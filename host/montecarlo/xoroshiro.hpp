#pragma once
// xoroshiro128+ (Blackman and Vigna, "Scrambled linear pseudorandom number generators", ACM Trans. Math. Softw. 47(4),
// 2021), but with its earlier constants of 2016, and seeded and split into streams as in numba.cuda.random.

#include <array>
#include <cstdint>
#include <vector>

namespace lockstep::montecarlo {

struct Xoroshiro {
    std::uint64_t s0 = 0;
    std::uint64_t s1 = 0;

    /// Stream 0 of a seed.
    static Xoroshiro seeded(std::uint64_t seed);

    std::uint64_t next();
    /// The next number in [0, 1]: rounding can give 1.
    float next_uniform();
    /// The next stream: this one 2^64 steps on.
    [[nodiscard]] Xoroshiro jumped() const;

    bool operator==(const Xoroshiro&) const = default;
};

/// Jumps with 16 look-ups in place of 128 steps. A jump is linear over GF(2), so it is the sum of its bytes' jumps.
class JumpTable {
public:
    JumpTable();

    [[nodiscard]] Xoroshiro jumped(Xoroshiro state) const;

private:
    std::vector<std::array<Xoroshiro, 256>> by_byte_;
};

}  // namespace lockstep::montecarlo
