#include "runtime/target.hpp"

#include "os/system.hpp"
#include "runtime/device.hpp"
#include "runtime/scheduler/worker_pool.hpp"

namespace lockstep::runtime {

Device& Target::device() const {
    if (Device* const open = opened()) return *open;
    if (deferred_ == nullptr) throw std::logic_error("the serial reference has no device");
    const Stopwatch watch;
    Device& device = deferred_->open_();
    deferred_->device_ = &device;
    deferred_->opening_seconds_ = watch.seconds() - device.build_seconds();
    return device;
}

const char* Target::name() const {
    return is_open() ? device().info().name.c_str() : is_reference() ? "reference" : "host";
}

bool Target::is_cpu() const {
    return !is_open() || device().info().type == DeviceType::cpu;
}

bool Target::shares_host_memory() const {
    return !is_open() || device().info().shares_host_memory;
}

std::uint64_t Target::memory_bytes() const {
    return is_open() ? device().info().global_memory_bytes : os::memory_limit();
}

double Target::setup_seconds() const {
    if (has_pool()) return pool_->build_seconds;
    return (is_open() ? device().build_seconds() : 0) + (deferred_ != nullptr ? deferred_->opening_seconds_ : 0);
}

}  // namespace lockstep::runtime
