#include "cli/commands.hpp"
#include "io/error.hpp"
#include "jobs/figures.hpp"
#include "jobs/json.hpp"
#include "runtime/device_choice.hpp"

#include <fmt/format.h>

namespace lockstep::cli {
namespace {

using runtime::DeviceInfo;

std::string bytes(std::uint64_t count) {
    if (count >= std::uint64_t{1} << 30) return fmt::format("{:.1f} GiB", static_cast<double>(count) / 0x1p30);
    return count >= std::uint64_t{1} << 20 ? fmt::format("{} MiB", count >> 20) : fmt::format("{} KiB", count >> 10);
}

std::string describe(const runtime::FloatSupport& support) {
    if (!support.available) return "none, so emulated";
    return fmt::format("{}, {}, {} divide and sqrt", support.denormals ? "denormals" : "denormals flushed",
                       support.fma ? "fma" : "fma in software", support.exact_divide_sqrt ? "exact" : "approximate");
}

std::string details(const DeviceInfo& device) {
    const Table table{
        {"  vendor", device.vendor},
        {"  platform", device.platform_version},
        {"  driver", device.driver},
        {"  version", device.version},
        {"  language", device.language_version},
        {"  identity", device.identities.empty() ? "unknown" : fmt::format("{}", fmt::join(device.identities, ", "))},
        {"  clock", fmt::format("{} MHz", device.clock_mhz)},
        {"  vectors", fmt::format("{} bits", 8 * device.vector_bytes)},
        {"  largest buffer", bytes(device.max_buffer_bytes)},
        {"  local memory", bytes(device.local_memory_bytes)},
        {"  largest work-group", std::to_string(device.max_group_size)},
        {"  shares host memory", device.shares_host_memory ? "yes" : "no"},
        {"  float", describe(device.fp32)},
        {"  double", describe(device.fp64)},
    };
    return fmt::format("\n{}: {}\n{}", device.index, device.name, aligned(table));
}

Json to_json(const DeviceInfo& device, bool is_default) {
    return {{"index", device.index},
            {"name", device.name},
            {"platform", device.platform},
            {"vendor", device.vendor},
            {"type", to_string(device.type)},
            {"driver", device.driver},
            {"compute_units", device.compute_units},
            {"global_memory_bytes", device.global_memory_bytes},
            {"fp64", device.fp64.available},
            {"default", is_default},
            {"usable", device.unusable.empty()},
            {"version", device.version},
            {"max_buffer_bytes", device.max_buffer_bytes},
            {"local_memory_bytes", device.local_memory_bytes},
            {"max_group_size", device.max_group_size}};
}

Exit run_devices(const Arguments& arguments) {
    const runtime::Inventory inventory = runtime::discover_devices();
    const DeviceInfo* const standard = runtime::default_device(inventory.devices);
    Json list = Json::array();
    Table table{{"", "name", "type", "units", "memory", "doubles", "platform"}};
    std::string more;
    for (const DeviceInfo& device : inventory.devices) {
        list.push_back(to_json(device, &device == standard));
        table.push_back({fmt::format("{} {}", &device == standard ? '*' : ' ', device.index), device.name,
                         std::string(to_string(device.type)), std::to_string(device.compute_units),
                         bytes(device.global_memory_bytes), device.fp64.available ? "yes" : "emulated", device.platform,
                         device.unusable.empty() ? "" : "unusable: " + device.unusable});
        if (arguments.has("verbose")) more += details(device);
    }
    arguments.front_end.show({{"devices", list}, {"warnings", inventory.problems}},
                             aligned(table) + (standard != nullptr ? "* the default\n" : "") + more);
    for (const std::string& problem : inventory.problems) arguments.front_end.warn(problem);
    if (standard == nullptr)
        throw system_failure("no usable OpenCL device was found; run `lockstep doctor` to learn why");
    return Exit::done;
}

}  // namespace

Command devices_command() {
    return {"devices", "List the OpenCL devices", with_common_options({{"verbose", "", "Add each device's details"}}),

            run_devices};
}

}  // namespace lockstep::cli
