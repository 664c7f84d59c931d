#include "runtime/device_choice.hpp"

#include "io/text.hpp"
#include "lockstep/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <tuple>

namespace lockstep::runtime {
namespace {

/// Compute units mean different things to different vendors, so a card with its own memory goes first.
auto merit(const DeviceInfo& device) {
    const bool gpu = device.type == DeviceType::gpu;
    return std::tuple(gpu, gpu && !device.shares_host_memory, device.type == DeviceType::cpu, device.fp64.available,
                      std::uint64_t{device.compute_units} * device.clock_mhz);
}

const DeviceInfo* best(std::span<const DeviceInfo> devices, std::optional<DeviceType> type) {
    const DeviceInfo* winner = nullptr;
    for (const DeviceInfo& device : devices) {
        if (!device.unusable.empty() || (type && device.type != *type)) continue;
        if (winner == nullptr || merit(device) > merit(*winner)) winner = &device;
    }
    return winner;
}

std::string listed(std::span<const DeviceInfo> devices) {
    std::string text;
    for (const DeviceInfo& device : devices)
        text += fmt::format("{}{} \"{}\"", text.empty() ? "" : ", ", device.index, device.name);
    return text;
}

const DeviceInfo* by_name(std::span<const DeviceInfo> devices, const std::string& part) {
    std::vector<DeviceInfo> matches;
    std::ranges::copy_if(devices, std::back_inserter(matches), [&](const DeviceInfo& device) {
        return io::lower_case(device.name).find(part) != std::string::npos;
    });
    if (matches.size() > 1)
        throw InputError(fmt::format("--device '{}' matches {}; give an index", part, listed(matches)));
    return matches.empty() ? nullptr : &devices[matches.front().index];
}

const DeviceInfo* find(std::span<const DeviceInfo> devices, const std::string& spec) {
    if (spec.empty()) return default_device(devices);
    if (spec == "cpu") return best(devices, DeviceType::cpu);
    if (spec == "gpu") return best(devices, DeviceType::gpu);
    // A single digit is always an index, or a mistyped one would match some model number.
    if (const auto index = io::to_integer<std::size_t>(spec); index && (*index < devices.size() || spec.size() == 1))
        return *index < devices.size() ? &devices[*index] : nullptr;
    return by_name(devices, spec.starts_with("name:") ? spec.substr(5) : spec);
}

}  // namespace

const DeviceInfo* default_device(std::span<const DeviceInfo> devices) {
    return best(devices, std::nullopt);
}

const DeviceInfo& choose_device(std::span<const DeviceInfo> devices, std::string_view spec) {
    if (default_device(devices) == nullptr) {
        throw SystemError("no usable OpenCL device was found; run `lockstep doctor` to learn why, or use "
                          "--device reference for the slow serial code");
    }
    const DeviceInfo* device = find(devices, io::lower_case(io::trim(spec)));
    if (device == nullptr) {
        throw InputError(
            fmt::format("no device matches '{}'; choose from {} or reference", io::printable(spec), listed(devices)));
    }
    if (!device->unusable.empty())
        throw SystemError(
            fmt::format("\"{}\" cannot be used: {}; run `lockstep doctor`", device->name, device->unusable));
    return *device;
}

}  // namespace lockstep::runtime
