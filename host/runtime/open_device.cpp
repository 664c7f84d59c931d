#include "runtime/open_device.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "os/process.hpp"
#include "runtime/arithmetic_check.hpp"
#include "runtime/build_variables.hpp"
#include "runtime/tuning_file.hpp"
#include "runtime/user_folders.hpp"

#include <fmt/format.h>

namespace lockstep::runtime {
namespace {

/// For programs that have no such option, as those that use the library.
std::optional<Shape> shape_from_environment() {
    const std::string given = os::environment("LOCKSTEP_KERNEL_SHAPE");
    if (given.empty()) return std::nullopt;
    for (const Shape shape : {Shape::cpu, Shape::gpu})
        if (io::lower_case(io::trim(given)) == to_string(shape)) return shape;
    throw input_error("LOCKSTEP_KERNEL_SHAPE is cpu or gpu, and not '{}'", io::printable(given));
}

}  // namespace

bool names_reference(std::string_view spec) {
    return io::lower_case(io::trim(spec)) == "reference";
}

const Inventory& inventory() {
    static const auto* const found = new Inventory(discover_devices());
    return *found;
}

std::unique_ptr<Device> open_device(const DeviceInfo& info, std::optional<Shape> shape,
                                    std::vector<std::string>& warnings) {
    auto device =
        std::make_unique<Device>(info, DeviceOptions{shape ? shape : shape_from_environment(), cache_folder()});
    for (const std::string& problem : inventory().problems) warnings.push_back(problem + "; run `lockstep doctor`");
    if (const auto faults = check_arithmetic(*device); !device->info().fp32.is_sound) {
        const std::vector<std::string> variables = build_variables();
        const std::string advice = variables.empty() ? format_message("update it, or choose another [:device:]")
                                                     : fmt::format("unset {}", fmt::join(variables, " and "));
        warnings.push_back(fmt::format("the driver of \"{}\" {}, so its reals are emulated, which is slow; {}",
                                       device->info().name, faults.front(), advice));
    }
    try {
        if (!config_folder().empty()) device->set_tuning(load_tuning(tuning_path(config_folder(), *device)));
    } catch (const Error& error) {
        warnings.push_back(std::string(error.what()) + ", so it is ignored; run `lockstep tune` to replace it");
    }
    return device;
}

void warn_of_slow_doubles(const Device& device, const Needs& needs, std::vector<std::string>& warnings) {
    constexpr unsigned worth_saying = 8;
    const DeviceInfo& info = device.info();
    if (needs.doubles == Needs::Doubles::unused) return;
    // If floats are emulated too, they are no way out, and `open_device` has said why.
    if (!info.fp64.is_exact() && needs.doubles == Needs::Doubles::exact && info.fp32.is_sound)
        warnings.push_back(fmt::format(
            "\"{}\" {}, so doubles are emulated, with the same bits but much more slowly; if floats will do, use {}",
            info.name,
            info.fp64.available ? "gets doubles wrong, as `lockstep doctor` shows" : "has no double precision",
            needs.without_doubles));
    else if (info.fp64.is_exact() && info.fp64.slowdown >= worth_saying)
        warnings.push_back(
            fmt::format("\"{}\" computes doubles about {} times slower than floats; if floats will do, use {}",
                        info.name, info.fp64.slowdown, needs.without_doubles));
}

}  // namespace lockstep::runtime
