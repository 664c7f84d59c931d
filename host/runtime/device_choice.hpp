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

/// Whether `spec` is `all`, or indices with commas between.
bool names_several(std::string_view spec);

/// The devices that any `spec` names. `all` has a GPU that several drivers list only once.
std::vector<const DeviceInfo*> choose_devices(std::span<const DeviceInfo> devices, std::string_view spec);

/// For one of a machine's ranks, which take turns among the devices that `spec` names. Nothing, or `gpu`, names all
/// GPUs.
const DeviceInfo& choose_for_rank(std::span<const DeviceInfo> devices, std::string_view spec, std::size_t rank);

}  // namespace lockstep::runtime
