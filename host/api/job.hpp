#pragma once

#include "api/call.hpp"
#include "array/launch.hpp"
#include "os/process.hpp"
#include "runtime/backend.hpp"
#include "runtime/source_log.hpp"

#include <atomic>
#include <map>
#include <mutex>
#include <thread>

namespace lockstep::api {
struct BuiltRawKernel;
}

struct lockstep_device {
    std::string spec;
    std::optional<lockstep::runtime::Shape> shape;
    std::optional<lockstep::runtime::Backend> backend;
    /// For jobs that need doubles, where `spec` leaves the choice open and `backend` has none.
    std::optional<lockstep::runtime::Backend> with_doubles;
    lockstep::array::LaunchCache launches;  ///< on `backend`
    /// The callers' own OpenCL C on `backend`, by its text, name and options.
    std::map<std::string, std::shared_ptr<lockstep::api::BuiltRawKernel>> raw_kernels;
    bool is_idle = true;                                ///< whether the last job is known to have left nothing queued
    bool has_mentioned_emulation = false;               ///< in a job on its buffers
    std::int64_t process = lockstep::os::process_id();  ///< that opened it
    std::timed_mutex turn;
    std::atomic<std::thread::id> user;      ///< the thread whose turn it is
    std::shared_ptr<lockstep_device> self;  ///< until it is closed; its buffers keep it longer

    /// Destroys something of the device's as soon as no job runs.
    void release(std::shared_ptr<void> object);
    /// For the thread whose turn it is.
    void destroy_released();

private:
    std::mutex released_lock_;
    std::vector<std::shared_ptr<void>> released_;
};

namespace lockstep::api {

/// Throws SystemError in a forked child of `owner`, which lacks the threads that a job would wait for.
void check_not_forked(std::int64_t owner);

/// The device for jobs that are given no handle. The first such job opens it, and it stays open.
lockstep_device& kept_device(const runtime::BackendOptions& wanted, Warnings& warnings);

/// Without a device.
runtime::Execution execution_of(const lockstep_options* given);

/// One job's turn on a device.
class Job {
public:
    /// Waits until the device is free, and reports a progress of 0 meanwhile. `needs` is asked only where its answer
    /// matters, because that takes as long as a small job.
    Job(lockstep_device* device, const lockstep_options* options, Warnings& warnings,
        const std::function<runtime::Needs()>& needs = {});
    ~Job();
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;

    [[nodiscard]] const runtime::Execution& execution() const { return execution_; }
    [[nodiscard]] bool shows_source() const { return sources_.has_value(); }
    /// Whether the job before this one left nothing queued.
    [[nodiscard]] bool found_device_idle() const { return found_device_idle_; }
    [[nodiscard]] runtime::Backend& backend() const { return *backend_; }

    /// For a job on buffers, which stays on their device. A program has many such jobs, so only the first one that has
    /// run in emulated doubles says so.
    void mention_emulation(const std::function<runtime::Needs()>& needs) const;

    /// `result` with the fields that all results have. Passes the warnings on, and throws if verification failed.
    template <class Result>
    [[nodiscard]] Result finish(const runtime::Report& report, Result result) const {
        result.compute_seconds = report.compute_seconds;
        result.verified_share = accept(report);
        return result;
    }

private:
    runtime::Backend& backend_for(const std::function<runtime::Needs()>& needs);
    [[nodiscard]] double accept(const runtime::Report& report) const;

    lockstep_device& device_;
    Warnings& warnings_;
    runtime::Execution execution_;
    runtime::Backend* backend_ = nullptr;
    std::unique_lock<std::timed_mutex> turn_;
    bool found_device_idle_ = false;
    std::optional<runtime::SourceLog> sources_;
};

}  // namespace lockstep::api
