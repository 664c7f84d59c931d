#pragma once

#include "runtime/device.hpp"
#include "runtime/needs.hpp"

namespace lockstep::runtime {

/// Whether a device specification names the serial reference, which needs no OpenCL.
bool names_reference(std::string_view spec);

/// The devices of all platforms. They are listed once, because drivers do not expect two threads to start them, and the
/// list is never destroyed, because the library's callers hold its texts.
const Inventory& inventory();

/// Opens a device with the user's kernel cache and tuning, and checks its arithmetic. Platforms that failed and a
/// tuning file that cannot be read are added to `warnings`.
std::unique_ptr<Device> open_device(const DeviceInfo& info, std::optional<Shape> shape,
                                    std::vector<std::string>& warnings);

/// Adds a warning if the job would be much faster on this device in floats.
void warn_of_slow_doubles(const Device& device, const Needs& needs, std::vector<std::string>& warnings);

}  // namespace lockstep::runtime
