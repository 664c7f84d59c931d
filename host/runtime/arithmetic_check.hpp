#pragma once

#include "runtime/device.hpp"

namespace lockstep::runtime {

/// Holds a device to what its driver says of its arithmetic. The first contact with a device and driver probes it, and
/// the verdict is kept in the kernel cache. The device then takes an exact route round each fault. Returns the faults
/// for which a whole type is emulated, flushed floats apart, each as what the driver does: "rounds a float fma
/// wrongly".
std::vector<std::string> check_arithmetic(Device& device);

}  // namespace lockstep::runtime
