#pragma once

#include "runtime/device.hpp"
#include "runtime/needs.hpp"
#include "runtime/scheduler/worker_pool.hpp"

namespace lockstep::runtime {

struct BackendOptions {
    std::string spec;  ///< the text of the `device` setting
    std::optional<Shape> shape;
    Needs needs;

    void serialize(auto& archive) { archive(spec, shape, needs.doubles, needs.without_doubles); }
};

/// Owns what jobs run on: the serial reference, one OpenCL device, several, or one on each of MPI's ranks. A workload
/// sees it through a `Target`, and its task is the same for all four.
class Backend {
public:
    /// With `ranks`, this is rank 0, and the others are in `serve_rank`. What the user should know goes to `warnings`.
    Backend(const BackendOptions& options, std::vector<std::string>& warnings, Transport* ranks = nullptr);

    [[nodiscard]] Target target() const {
        const Target first(devices_.empty() ? nullptr : devices_.front().get());
        return pool_ ? Target(first, *pool_) : first;
    }

    /// Between jobs: gives a new context to each device on which something has failed.
    void recover();

private:
    void open_devices(const BackendOptions& options, std::vector<std::string>& warnings);
    void start_ranks(const BackendOptions& options, std::vector<std::string>& warnings, Transport& ranks);

    std::vector<std::unique_ptr<Device>> devices_;
    std::unique_ptr<WorkerPool> pool_;  // after the devices, which its threads use
};

/// For every rank but 0: opens a device when rank 0 makes its `Backend`, and is a worker until `stop_ranks`.
void serve_rank(Transport& ranks, const std::function<bool()>& interrupted);

/// For rank 0, whether or not it has made a `Backend`.
void stop_ranks(Transport& ranks);

}  // namespace lockstep::runtime
