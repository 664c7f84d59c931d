#pragma once

#include "array/kernel_arguments.hpp"
#include "array/map_plan.hpp"
#include "array/program.hpp"
#include "array/stream.hpp"

namespace lockstep::array {

/// Tells a kernel where each input of a map has the element for a place in the result: the host's side of
/// array/broadcast.cl.
class Broadcast {
public:
    /// Adds that file's macros to `program`. An input that is repeated stays on the device, unless it is larger than a
    /// piece.
    Broadcast(const MapPlan& plan, runtime::Device& device, Program& program, std::uint64_t piece_size);

    /// The inputs for `stream`, whose slice is one element of the broadcast shape.
    [[nodiscard]] const std::vector<StreamInput>& inputs() const { return inputs_; }
    /// Adds SOURCE_PARAMETERS, for inputs that start at the element `first`.
    void add_to(KernelArguments& arguments, DeviceArrays inputs, std::uint64_t first) const;

private:
    std::vector<StreamInput> inputs_;
    DeviceArray table_;  ///< the result's sides, and each input's strides
};

}  // namespace lockstep::array
