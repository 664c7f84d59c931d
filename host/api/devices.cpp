#include "api/arguments.hpp"
#include "api/job.hpp"
#include "io/error.hpp"
#include "os/process.hpp"
#include "runtime/open_device.hpp"

#include <map>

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

lockstep_device* open_handle(const std::string& spec, std::optional<runtime::Shape> shape, Warnings& warnings) {
    if (!runtime::names_reference(spec)) {
        if (drivers_process != 0) check_not_forked(drivers_process);
        inventory();
    }
    auto handle = std::make_shared<lockstep_device>();
    handle->spec = spec;
    handle->shape = shape;
    handle->backend.emplace(runtime::BackendOptions{spec, shape}, warnings);
    handle->self = handle;
    return handle.get();
}

}  // namespace

lockstep_device& api::kept_device(const runtime::BackendOptions& wanted, Warnings& warnings) {
    using Key = std::tuple<std::int64_t, std::string, std::optional<runtime::Shape>>;
    static auto* const kept = new std::map<Key, lockstep_device*>;
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    lockstep_device*& handle = (*kept)[{os::process_id(), wanted.spec, wanted.shape}];
    if (handle == nullptr) handle = open_handle(wanted.spec, wanted.shape, warnings);
    return *handle;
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
        *device = open_handle(wanted, {}, warnings);
    });
}

const char* lockstep_device_name(const lockstep_device* device) {
    return device != nullptr ? device->backend->target().name() : "";
}

void lockstep_device_close(lockstep_device* device) {
    // In a forked child the driver could wait for its parent's threads.
    if (device != nullptr && device->process == os::process_id()) device->self.reset();
}
