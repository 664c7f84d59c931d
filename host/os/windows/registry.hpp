#pragma once
// Reads HKEY_LOCAL_MACHINE, and the devices' own keys. What cannot be read is absent.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::os {

struct RegistryValue {
    std::optional<std::uint32_t> number;
    std::vector<std::string> texts;

    [[nodiscard]] std::string text() const { return texts.empty() ? "" : texts.front(); }
};

/// A key's values by name.
using RegistryKey = std::map<std::string, RegistryValue>;

RegistryKey read_registry(const std::string& key);

/// A device that is present in the machine.
struct InstalledDevice {
    std::string id;      ///< "PCI\VEN_10DE&DEV_2684&..."
    RegistryKey driver;  ///< what its driver has registered, such as DriverDesc
};

enum class DeviceClass { display, software_component };

std::vector<InstalledDevice> installed_devices(DeviceClass kind);

}  // namespace lockstep::os
