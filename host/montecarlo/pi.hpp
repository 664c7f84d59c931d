#pragma once

#include "runtime/job.hpp"

#include <array>
#include <cstdint>

namespace lockstep::montecarlo {

enum class Generator { philox, xoroshiro };

struct PiRequest {
    static constexpr std::uint64_t max_samples = 1'000'000'000'000'000'000;
    static constexpr std::uint64_t max_streams = std::uint64_t{1} << 32;

    std::uint64_t samples = 1'000'000'000;
    std::uint64_t seed = 0;
    Generator generator = Generator::philox;
    std::uint64_t streams = 262'144;  ///< for xoroshiro

    /// Throws InputError if a count is out of range.
    void validate() const;
};

struct PiResult {
    std::uint64_t hits = 0;
    double estimate = 0;
    double standard_error = 0;
    std::array<double, 2> interval{};  ///< 95%, by Wilson's score method, which stays honest for few samples
    runtime::Report report;
};

/// Estimates pi from the share of random points in the unit square that lie inside the quarter circle.
PiResult estimate_pi(const PiRequest& request, const runtime::Execution& execution);

}  // namespace lockstep::montecarlo
