#pragma once

#include <cstdint>
#include <functional>

namespace lockstep::runtime {

class Device;
class WorkerPool;

/// A device that is opened when it is first needed, for a job that may be done without one. Loading a driver costs more
/// time and memory than many such jobs.
class DeferredDevice {
public:
    explicit DeferredDevice(std::function<Device&()> open) : open_(std::move(open)) {}

private:
    friend class Target;

    std::function<Device&()> open_;
    Device* device_ = nullptr;
    double opening_seconds_ = 0;
};

/// Where work runs: the serial reference, one device, a device that is not open yet, or a pool of workers. A target
/// owns none of them, so it is passed by value.
///
///     const auto counter = target.is_reference() ? make_reference_counter() : make_counter(target.device());
class Target {
public:
    /// The serial reference, if there is no device.
    Target(Device* device = nullptr) : device_(device) {}
    /// `first` stands for all the pool's workers in the questions below.
    Target(Target first, WorkerPool& pool) : device_(first.device_), pool_(&pool) {}
    explicit Target(DeferredDevice& device) : deferred_(&device) {}

    [[nodiscard]] bool is_reference() const { return device_ == nullptr && deferred_ == nullptr; }
    /// Whether there is a device that `device` would not have to open.
    [[nodiscard]] bool is_open() const { return opened() != nullptr; }
    /// Opens a deferred device. The reference has no device to give.
    [[nodiscard]] Device& device() const;

    [[nodiscard]] bool has_pool() const { return pool_ != nullptr; }
    [[nodiscard]] WorkerPool& pool() const { return *pool_; }
    /// The pool's first worker alone.
    [[nodiscard]] Target without_pool() const { return has_pool() ? Target(device_) : *this; }

    // Facts that open no device. Until a device is open the host does the work, so the host's facts hold.
    /// The device's name, "reference" or "host".
    [[nodiscard]] const char* name() const;
    [[nodiscard]] bool is_cpu() const;
    [[nodiscard]] bool shares_host_memory() const;
    [[nodiscard]] std::uint64_t memory_bytes() const;
    /// The time spent so far on building kernels, and on opening a deferred device.
    [[nodiscard]] double setup_seconds() const;

private:
    [[nodiscard]] Device* opened() const { return deferred_ != nullptr ? deferred_->device_ : device_; }

    Device* device_ = nullptr;
    WorkerPool* pool_ = nullptr;
    DeferredDevice* deferred_ = nullptr;
};

}  // namespace lockstep::runtime
