#pragma once

#include "runtime/job.hpp"
#include "runtime/tunable.hpp"

#include <cstdint>
#include <memory>

namespace lockstep::montecarlo {

/// Counts hits among the points of one seed's Philox sequence.
class PhiloxCounter {
public:
    virtual ~PhiloxCounter() = default;

    virtual std::uint64_t count(std::uint64_t first_point, std::uint64_t points, const runtime::Progress& progress) = 0;
};

/// Counts hits in one seed's xoroshiro streams, a batch at a time.
class XoroshiroCounter {
public:
    static constexpr std::uint32_t max_batch = 1U << 18;

    virtual ~XoroshiroCounter() = default;

    /// Moves to a batch of streams. It takes time to pass over the streams since the last batch, or since stream 0 if
    /// that one was further on.
    virtual void take_streams(std::uint64_t first, std::uint32_t streams) = 0;

    /// Draws the next `draws` points from each of the batch's first `streams` streams.
    /// The batch's other streams must not be drawn from afterwards.
    virtual std::uint64_t count(std::uint32_t streams, std::uint64_t draws, const runtime::Progress& progress) = 0;
};

std::unique_ptr<PhiloxCounter> make_reference_philox(std::uint64_t seed);
std::unique_ptr<XoroshiroCounter> make_reference_xoroshiro(std::uint64_t seed);

std::unique_ptr<PhiloxCounter> make_device_philox(std::uint64_t seed, runtime::Device& device);
std::unique_ptr<XoroshiroCounter> make_device_xoroshiro(std::uint64_t seed, runtime::Device& device);

std::vector<runtime::Tunable> philox_tunables(const runtime::Device& device);
std::vector<runtime::Tunable> xoroshiro_tunables(const runtime::Device& device);

}  // namespace lockstep::montecarlo
