#include "api/arguments.hpp"
#include "api/job.hpp"
#include "io/error.hpp"
#include "os/process.hpp"
#include "runtime/open_device.hpp"

using namespace lockstep;
using namespace lockstep::api;

namespace {

/// The process in which the drivers were started, or 0.
std::atomic<std::int64_t> drivers_process = 0;

const runtime::Inventory& inventory() {
    if (drivers_process == 0) drivers_process = os::process_id();
    return runtime::inventory();
}

std::uint32_t code_of(runtime::DeviceType type) {
    switch (type) {
    case runtime::DeviceType::cpu: return LOCKSTEP_DEVICE_CPU;
    case runtime::DeviceType::gpu: return LOCKSTEP_DEVICE_GPU;
    case runtime::DeviceType::accelerator: return LOCKSTEP_DEVICE_ACCELERATOR;
    case runtime::DeviceType::other: break;
    }
    return LOCKSTEP_DEVICE_OTHER;
}

}  // namespace

void api::start_drivers(std::string_view spec) {
    if (runtime::names_reference(spec)) return;
    if (drivers_process != 0) check_not_forked(drivers_process);
    inventory();
}

const char* lockstep_version() {
    return LOCKSTEP_VERSION;
}

lockstep_status lockstep_device_count(size_t* count) {
    return call([&](Warnings& warnings) {
        required(count, "count") = inventory().devices.size();
        warnings = inventory().problems;
    });
}

lockstep_status lockstep_device_describe(size_t index, lockstep_device_info* info) {
    return call([&](Warnings&) {
        const Answer answer(&required(info, "info"), "info");
        const auto& devices = inventory().devices;
        if (index >= devices.size())
            throw input_error("there is no device {}; the count of devices is {}", index, devices.size());
        const runtime::DeviceInfo& device = devices[index];
        answer.set({.name = device.name.c_str(),
                    .vendor = device.vendor.c_str(),
                    .platform = device.platform.c_str(),
                    .driver = device.driver.c_str(),
                    .global_memory_bytes = device.global_memory_bytes,
                    .type = code_of(device.type),
                    .compute_units = device.compute_units,
                    .fp64 = device.fp64.available,
                    .usable = device.unusable.empty()});
    });
}

lockstep_status lockstep_device_open(const char* spec, lockstep_device** device) {
    return call([&](Warnings& warnings) {
        required(device, "device") = nullptr;
        const std::string wanted = optional_text(spec).empty() ? os::environment("LOCKSTEP_DEVICE") : spec;
        auto handle = std::make_shared<lockstep_device>();
        handle->spec = wanted;
        start_drivers(wanted);
        handle->backend.emplace(runtime::BackendOptions{wanted}, warnings);
        handle->self = handle;
        *device = handle.get();
    });
}

const char* lockstep_device_name(const lockstep_device* device) {
    return device != nullptr ? device->backend->target().name() : "";
}

void lockstep_device_close(lockstep_device* device) {
    // In a forked child the driver could wait for its parent's threads.
    if (device != nullptr && device->process == os::process_id()) device->self.reset();
}
