#pragma once

#include "runtime/device_info.hpp"
#include "runtime/needs.hpp"

#include <span>
#include <string_view>

namespace lockstep::runtime {

/// The best usable GPU, else the best other device; null if none is usable.
const DeviceInfo* default_device(std::span<const DeviceInfo> devices);

/// The device that `spec` names: nothing for the default, `cpu`, `gpu`, an index, or part of a name, which
/// `name:` in front forces.
const DeviceInfo& choose_device(std::span<const DeviceInfo> devices, std::string_view spec);

/// `spec`, unless it leaves the choice open (nothing, or `gpu`) and the usual choice lacks doubles that another
/// device would compute sooner than it could emulate them. Then it is that device's index, and a warning says so.
std::string spec_for_job(std::span<const DeviceInfo> devices, std::string_view spec, const Needs& needs,
                         std::vector<std::string>& warnings);

/// Whether `spec` is `all`, or indices with commas between.
bool names_several(std::string_view spec);

/// The devices that any `spec` names. `all` has a GPU that several drivers list only once.
std::vector<const DeviceInfo*> choose_devices(std::span<const DeviceInfo> devices, std::string_view spec);

/// The device for one of a machine's ranks, which take turns among the devices that `spec` names. Nothing, or `gpu`,
/// names all GPUs.
const DeviceInfo& choose_for_rank(std::span<const DeviceInfo> devices, std::string_view spec, std::size_t rank);

}  // namespace lockstep::runtime
