#include "runtime/device_choice.hpp"

#include "io/error.hpp"
#include "io/text.hpp"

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

const DeviceInfo* best(std::span<const DeviceInfo> devices, std::optional<DeviceType> type, bool with_doubles = false) {
    const DeviceInfo* winner = nullptr;
    for (const DeviceInfo& device : devices) {
        if (!device.unusable.empty() || (type && device.type != *type)) continue;
        if (with_doubles && !device.fp64.available) continue;
        if (winner == nullptr || merit(device) > merit(*winner)) winner = &device;
    }
    return winner;
}

/// Operations on doubles a microsecond, roughly. A consumer card's compute unit does two a cycle. The devices that
/// emulate them are Intel's, whose compute unit has 8 lanes.
double rate_of_doubles(const DeviceInfo& device) {
    const double each_cycle = !device.fp64.available           ? 8.0 / emulation_slowdown
                              : device.type == DeviceType::cpu ? device.vector_bytes / 8.0
                                                               : 2;
    return each_cycle * device.compute_units * device.clock_mhz;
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
    if (matches.size() > 1) throw input_error("[:device:] '{}' matches {}; give an index", part, listed(matches));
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

/// The tiles of one Intel card share a PCI address, and differ in their UUIDs. A platform lists each tile once, and a
/// second copy of its driver lists them alike. Between different drivers, either identity may be all that is shared.
bool same_gpu(const DeviceInfo& a, const DeviceInfo& b) {
    if (a.type != DeviceType::gpu || b.type != DeviceType::gpu || a.platform_index == b.platform_index) return false;
    if (a.platform == b.platform && a.driver == b.driver && a.identities != b.identities) return false;
    return std::ranges::find_first_of(a.identities, b.identities) != a.identities.end();
}

std::vector<const DeviceInfo*> distinct(std::span<const DeviceInfo> devices) {
    std::vector<const DeviceInfo*> chosen;
    for (const DeviceInfo& device : devices) {
        if (!device.unusable.empty()) continue;
        const auto twin =
            std::ranges::find_if(chosen, [&](const DeviceInfo* other) { return same_gpu(device, *other); });
        if (twin == chosen.end())
            chosen.push_back(&device);
        else if (merit(device) > merit(**twin))
            *twin = &device;
    }
    return chosen;
}

}  // namespace

const DeviceInfo* default_device(std::span<const DeviceInfo> devices) {
    return best(devices, std::nullopt);
}

const DeviceInfo& choose_device(std::span<const DeviceInfo> devices, std::string_view spec) {
    if (default_device(devices) == nullptr) {
        throw system_failure("no usable OpenCL device was found; run `lockstep doctor` to learn why, or use "
                             "[:device=reference:] for the slow serial code");
    }
    const DeviceInfo* device = find(devices, io::lower_case(io::trim(spec)));
    if (device == nullptr) {
        throw input_error("no device matches '{}'; choose from {} or reference", io::printable(spec), listed(devices));
    }
    if (!device->unusable.empty())
        throw system_failure("\"{}\" cannot be used: {}; run `lockstep doctor`", device->name, device->unusable);
    return *device;
}

std::string spec_for_job(std::span<const DeviceInfo> devices, std::string_view spec, const Needs& needs,
                         std::vector<std::string>& warnings) {
    const std::string word = io::lower_case(io::trim(spec));
    if (needs.doubles == Needs::Doubles::unused || (!word.empty() && word != "gpu")) return std::string(spec);
    const auto type = word.empty() ? std::nullopt : std::optional(DeviceType::gpu);
    const DeviceInfo* const usual = best(devices, type);
    const DeviceInfo* const capable = best(devices, type, true);
    if (capable == nullptr || capable == usual) return std::string(spec);
    if (needs.doubles == Needs::Doubles::exact && rate_of_doubles(*usual) > rate_of_doubles(*capable))
        return std::string(spec);
    warnings.push_back(
        fmt::format("\"{}\" has no double precision, so this job runs on \"{}\"; to stay on the first, use {}",
                    usual->name, capable->name, needs.without_doubles));
    return std::to_string(capable->index);
}

bool names_several(std::string_view spec) {
    return io::lower_case(io::trim(spec)) == "all" ||
           (spec.find(',') != std::string_view::npos &&
            spec.find_first_not_of("0123456789, ") == std::string_view::npos);
}

std::vector<const DeviceInfo*> choose_devices(std::span<const DeviceInfo> devices, std::string_view spec) {
    if (!names_several(spec) || default_device(devices) == nullptr) return {&choose_device(devices, spec)};
    if (spec.find(',') == std::string_view::npos) return distinct(devices);
    std::vector<const DeviceInfo*> chosen;
    for (const std::string_view part : io::split(spec, ',')) {
        if (io::to_integer<std::size_t>(io::trim(part)).value_or(devices.size()) >= devices.size())
            throw input_error("there is no device '{}' for the list '{}'; choose from {}", io::trim(part),
                              io::printable(spec), listed(devices));
        chosen.push_back(&choose_device(devices, part));
    }
    return chosen;
}

const DeviceInfo& choose_for_rank(std::span<const DeviceInfo> devices, std::string_view spec, std::size_t rank) {
    auto chosen = choose_devices(devices, spec);
    const std::string word = io::lower_case(io::trim(spec));
    if ((word.empty() || word == "gpu") && chosen.front()->type == DeviceType::gpu) {
        // Not a processor's built-in graphics beside cards, unless the user asks for it.
        const bool built_in = chosen.front()->shares_host_memory;
        chosen = distinct(devices);
        std::erase_if(chosen, [&](const DeviceInfo* device) {
            return device->type != DeviceType::gpu || device->shares_host_memory != built_in;
        });
    }
    return *chosen[rank % chosen.size()];
}

}  // namespace lockstep::runtime
