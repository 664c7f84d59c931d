#pragma once

#include "montecarlo/distribution.hpp"
#include "runtime/device.hpp"

namespace lockstep::montecarlo {

/// The first `each` of every `pitch` floats or doubles in a buffer, sorted on its device.
template <class Real>
std::unique_ptr<Values> device_values(runtime::Device& device, const runtime::Buffer<Real>& values, std::uint32_t each,
                                      std::uint32_t pitch);

}  // namespace lockstep::montecarlo
