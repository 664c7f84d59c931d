#include "runtime/open_device.hpp"

#include "io/text.hpp"
#include "lockstep/error.hpp"
#include "runtime/device_choice.hpp"
#include "runtime/tuning_file.hpp"
#include "runtime/user_folders.hpp"

namespace lockstep::runtime {

bool names_reference(std::string_view spec) {
    return io::lower_case(io::trim(spec)) == "reference";
}

std::unique_ptr<Device> open_device(const Inventory& inventory, std::string_view spec, std::optional<Shape> shape,
                                    std::vector<std::string>& warnings) {
    auto device =
        std::make_unique<Device>(choose_device(inventory.devices, spec), DeviceOptions{shape, cache_folder()});
    for (const std::string& problem : inventory.problems) warnings.push_back(problem + "; run `lockstep doctor`");
    try {
        if (!config_folder().empty()) device->set_tuning(load_tuning(tuning_path(config_folder(), *device)));
    } catch (const Error& error) {
        warnings.push_back(std::string(error.what()) + ", so it is ignored; run `lockstep tune` to replace it");
    }
    return device;
}

}  // namespace lockstep::runtime
