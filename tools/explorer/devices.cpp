#include "explorer/devices.hpp"

#include "lockstep/error.hpp"
#include "runtime/device_choice.hpp"
#include "runtime/tuning_file.hpp"
#include "runtime/user_folders.hpp"

namespace lockstep::explorer {

std::unique_ptr<runtime::Device> Devices::open(DeviceChoice choice) const {
    if (!choice) return nullptr;
    if (*choice >= all.size()) throw InputError("there is no such device; choose one from the list");
    auto device = std::make_unique<runtime::Device>(runtime::choose_device(all, std::to_string(*choice)),
                                                    runtime::DeviceOptions{shape, runtime::cache_folder()});
    if (runtime::config_folder().empty()) return device;
    try {
        device->set_tuning(runtime::load_tuning(runtime::tuning_path(runtime::config_folder(), *device)));
    } catch (const Error&) {
        // A damaged tuning file costs only speed, and every command that starts on this device warns of it.
    }
    return device;
}

}  // namespace lockstep::explorer
