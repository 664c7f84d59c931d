#pragma once

#include "life/census/host_search.hpp"
#include "life/census/kernel_parameters.hpp"
#include "life/census/record_reader.hpp"
#include "runtime/device.hpp"

namespace lockstep::life::census {

/// Runs ranges of soups through kernels/census/search.cl.
class DeviceSearch {
public:
    /// `recipe` must outlive the search. No range will have more than `most_soups`.
    DeviceSearch(const Recipe& recipe, runtime::Device& device, std::uint64_t most_soups);

    [[nodiscard]] runtime::RangeLimits limits() const;
    Tally run(runtime::Range soups, const runtime::Progress& progress);

private:
    /// What the device has room for.
    struct Layout {
        std::uint32_t slots = 0, tiles = 0;
        std::size_t pool_words = 0, output_words = 0;  ///< the words of a slot's pool, and of a launch's output

        Layout(const Recipe& recipe, const runtime::Device& device, std::uint64_t most_soups);
    };

    const Recipe& recipe_;
    runtime::Device& device_;
    Layout layout_;
    runtime::Kernel search_;
    runtime::Buffer<kernels::census_slot> slots_;
    runtime::Buffer<std::uint32_t> pools_, taken_, placements_;
    runtime::Buffer<char> seed_;
    /// A launch writes one output while the other is on its way to the host.
    std::array<runtime::Buffer<std::uint32_t>, 2> outputs_;
    RecordReader reader_;
};

}  // namespace lockstep::life::census
