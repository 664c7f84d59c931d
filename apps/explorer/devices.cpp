#include "explorer/devices.hpp"

#include "io/error.hpp"
#include "runtime/device_choice.hpp"
#include "runtime/open_device.hpp"

namespace lockstep::explorer {

std::unique_ptr<runtime::Device> Devices::open(DeviceChoice choice) const {
    if (!choice) return nullptr;
    if (*choice >= all.size()) throw input_error("there is no such device; choose one from the list");
    std::vector<std::string> warnings;  // every command that starts on this device gives them
    return runtime::open_device(runtime::choose_device(all, std::to_string(*choice)), shape, warnings);
}

}  // namespace lockstep::explorer
