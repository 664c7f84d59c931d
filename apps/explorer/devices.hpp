#pragma once

#include "runtime/device.hpp"

namespace lockstep::explorer {

/// An index among the devices, or nothing for the serial reference.
using DeviceChoice = std::optional<std::size_t>;

/// The devices, and the rule files, that a tab may choose from.
struct Devices {
    std::vector<runtime::DeviceInfo> all;
    DeviceChoice first;  ///< for a new tab
    std::optional<runtime::Shape> shape;
    std::vector<std::filesystem::path> rule_folders;  ///< for Life

    /// With the user's kernel cache and tuning, as on the command line. Null for the reference.
    [[nodiscard]] std::unique_ptr<runtime::Device> open(DeviceChoice choice) const;
};

}  // namespace lockstep::explorer
