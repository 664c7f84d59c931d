#pragma once

#include "runtime/device.hpp"

namespace lockstep::runtime {

/// Where in `folder` the tuning for this device, driver and shape is kept.
std::filesystem::path tuning_path(const std::filesystem::path& folder, const Device& device);

/// Reads a tuning file. The tuning is empty if there is no such file. Throws InputError if it is damaged, or from a
/// later version of the format.
Tuning load_tuning(const std::filesystem::path& path);

/// Reads the text of a tuning file, with the errors of `load_tuning`.
Tuning parse_tuning(std::string_view text, const std::string& name);

/// The text of a file that holds the device's current tuning.
std::string tuning_text(const Device& device);

}  // namespace lockstep::runtime
