#pragma once

#include "runtime/device_info.hpp"

#include <span>
#include <string_view>

namespace lockstep::runtime {

/// The best usable GPU, else the best other device; null if none is usable.
const DeviceInfo* default_device(std::span<const DeviceInfo> devices);

/// The device that `spec` names: nothing for the default, `cpu`, `gpu`, an index, or part of a name, which
/// `name:` in front forces.
const DeviceInfo& choose_device(std::span<const DeviceInfo> devices, std::string_view spec);

}  // namespace lockstep::runtime
