#pragma once

#include "array/map_plan.hpp"
#include "array/program.hpp"
#include "array/staging.hpp"

namespace lockstep::array {

/// Brings a map's inputs to the device, a piece of the broadcast result at a time: the host's side of
/// array/broadcast.cl. An input that is broadcast stays on the device, unless it is larger than a piece.
class Feed {
public:
    /// Adds its macros to `program`.
    Feed(const MapPlan& plan, runtime::Device& device, Program& program, std::uint64_t piece,
         runtime::ComputeClock& clock);

    void load(std::uint64_t first, std::uint64_t count);
    /// Adds SOURCE_PARAMETERS.
    void add_to(Launch& launch);

private:
    struct Source {
        Staging staging;
        std::optional<Array> streamed;
    };

    runtime::ComputeClock& clock_;
    std::vector<Source> sources_;
    Staging layout_;
    std::size_t index_bytes_;
    std::uint64_t first_ = 0;
};

}  // namespace lockstep::array
