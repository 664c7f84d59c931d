#pragma once

#include "runtime/device.hpp"

namespace lockstep::explorer {

/// An index among the devices, or nothing for the serial reference.
using DeviceChoice = std::optional<std::size_t>;

/// The devices, the rule files and the drawings that a tab may choose from.
struct Devices {
    std::vector<runtime::DeviceInfo> all;
    DeviceChoice first;  ///< for a new tab
    std::optional<runtime::Shape> shape;
    std::vector<std::filesystem::path> rule_folders;  ///< for Life
    std::filesystem::path drawings_folder;            ///< empty to keep none

    /// With the user's kernel cache and tuning, as on the command line. Null for the reference.
    [[nodiscard]] std::unique_ptr<runtime::Device> open(DeviceChoice choice) const;
};

}  // namespace lockstep::explorer
