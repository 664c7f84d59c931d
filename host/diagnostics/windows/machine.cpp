#include "diagnostics/machine.hpp"

#include "io/text.hpp"
#include "os/windows/registry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace lockstep::diagnostics {
namespace {

using Severity = Finding::Severity;

struct Vendor {
    std::string_view name, in_device_id, in_device_vendor, site;
};

constexpr std::array vendors{Vendor{"NVIDIA", "ven_10de", "nvidia", "nvidia.com"},
                             Vendor{"AMD", "ven_1002", "advanced micro", "amd.com"},
                             Vendor{"Intel", "ven_8086", "intel", "intel.com"}};

void examine_adapter(os::InstalledDevice adapter, const DriverSurvey& drivers, Findings& findings) {
    const auto contains = [](std::string_view text, std::string_view part) {
        return io::lower_case(text).find(part) != std::string::npos;
    };
    for (const Vendor& vendor : vendors) {
        const auto is_its_gpu = [&](const ProbedDevice& device) {
            return device.gpu && contains(device.vendor, vendor.in_device_vendor);
        };
        if (!contains(adapter.id, vendor.in_device_id) || std::ranges::any_of(drivers.devices, is_its_gpu)) continue;
        const std::string driver = adapter.driver["DriverDesc"].text();
        findings.push_back({Severity::warning,
                            fmt::format("the {} GPU has no working OpenCL driver (its display driver is {})",
                                        vendor.name, driver.empty() ? "not installed" : '"' + driver + '"'),
                            fmt::format("install the newest driver from {}, and restart Windows", vendor.site)});
    }
}

/// Timeout detection and recovery (TDR) resets a GPU whose work does not yield in time.
void examine_watchdog(Findings& findings) {
    const std::string key = R"(SYSTEM\CurrentControlSet\Control\GraphicsDrivers)";
    os::RegistryKey settings = os::read_registry(key);
    if (settings["TdrLevel"].number == 0U) {
        findings.push_back(
            {Severity::info, "Windows' GPU watchdog is off, so an endless kernel freezes the screen", ""});
        return;
    }
    constexpr std::uint32_t usual = 2;
    const std::uint32_t seconds = settings["TdrDelay"].number.value_or(usual);
    findings.push_back({seconds < usual ? Severity::warning : Severity::info,
                        fmt::format("Windows resets a GPU that one launch keeps busy for {} s. Lockstep sizes its "
                                    "launches to about 0.1 s, but cannot cut one work-item of your own code short",
                                    seconds),
                        fmt::format("if a job ends with a reset, raise the DWORD TdrDelay in HKEY_LOCAL_MACHINE\\{}, "
                                    "and restart Windows",
                                    key)});
}

}  // namespace

const SystemHabits habits{.install_a_driver =
                              "install your GPU's driver from nvidia.com, amd.com or intel.com or, to run on the CPU, "
                              "Intel's CPU Runtime for OpenCL; until then, jobs run slowly with --device reference",
                          .choose_one_driver = "update the drivers, or uninstall those that you do not need",
                          .loader_hides_drivers = false};

Loader find_loader() {
    return {os::Library("OpenCL.dll", false).path, {}};
}

void examine_machine(const std::filesystem::path& /*root*/, const DriverSurvey& drivers, Findings& findings) {
    const std::vector<os::InstalledDevice> adapters = os::installed_devices(os::DeviceClass::display);
    for (const os::InstalledDevice& adapter : adapters) examine_adapter(adapter, drivers, findings);
    if (!adapters.empty()) examine_watchdog(findings);
}

}  // namespace lockstep::diagnostics
