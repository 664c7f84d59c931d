// The rules are those of Khronos's loader, which every vendor ships as OpenCL.dll.

#include "diagnostics/registered_drivers.hpp"

#include "io/text.hpp"
#include "os/process.hpp"
#include "os/windows/registry.hpp"

#include <fmt/core.h>

namespace lockstep::diagnostics {
namespace {

void add_from_variable(std::vector<Driver>& drivers) {
    const std::string names = os::environment("OCL_ICD_FILENAMES");
    for (const std::string_view name : io::split(names, ';'))
        if (!name.empty()) drivers.push_back({"OCL_ICD_FILENAMES", std::string(name), "unset OCL_ICD_FILENAMES"});
}

/// A GPU's driver names its library in the adapter's key, or in that of a software component.
void add_from_devices(std::vector<Driver>& drivers) {
    for (const auto kind : {os::DeviceClass::display, os::DeviceClass::software_component}) {
        for (os::InstalledDevice& device : os::installed_devices(kind)) {
            const std::string name = device.driver["DriverDesc"].text();
            for (const std::string& library : device.driver["OpenCLDriverName"].texts)
                drivers.push_back({fmt::format("the display driver of \"{}\"", name), library,
                                   fmt::format("disable \"{}\" in Device Manager", name)});
        }
    }
}

/// Each value's name is a library, and its data is 0 unless that is switched off.
void add_from_vendors_key(std::vector<Driver>& drivers, Findings& findings) {
    const std::string key = R"(SOFTWARE\Khronos\OpenCL\Vendors)", shown = "HKEY_LOCAL_MACHINE\\" + key;
    for (const auto& [library, value] : os::read_registry(key)) {
        if (value.number == 0U)
            drivers.push_back({shown, library, "delete its value from that key with regedit"});
        else if (!library.empty())
            findings.push_back({Finding::Severity::warning,
                                fmt::format("the driver {} is switched off in {}", library, shown),
                                "to use it, make its value there a DWORD of 0 with regedit"});
    }
}

}  // namespace

std::vector<Driver> registered_drivers(const std::filesystem::path& /*root*/, const Loader& loader,
                                       Findings& findings) {
    std::vector<Driver> drivers;
    add_from_variable(drivers);
    add_from_devices(drivers);
    add_from_vendors_key(drivers, findings);
    if (loader.library.empty())
        findings.push_back({Finding::Severity::error, "Windows has no OpenCL.dll, which comes with a GPU's driver",
                            habits.install_a_driver});
    return drivers;
}

}  // namespace lockstep::diagnostics
