#pragma once

#include "lockstep/error.hpp"
#include "runtime/device_info.hpp"
#include "runtime/pools.hpp"

#include <array>
#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::runtime {

/// An error in words, such as "clCreateBuffer failed with CL_OUT_OF_HOST_MEMORY (-6)".
std::string describe(const cl::Error& error);

/// Whether the driver found no memory. NVIDIA's allocates a buffer at its first use, so any command may say that.
bool is_out_of_memory(const cl::Error& error);

/// A device's context and its queues, shared by its buffers and kernels. Kernels run in order on the main queue. A
/// device with memory of its own has another for each direction of long copies, which then run beside the kernels.
class Queue {
    // These members come before the context, whose callback writes them from any thread.
    std::mutex mutex_;
    std::string driver_message_, cause_of_failure_;
    std::atomic<bool> failed_ = false, abandoned_ = false;
    std::array<cl::CommandQueue, 2> copies_;
    cl::CommandQueue pinning_;

    [[nodiscard]] bool still_runs_commands() const;
    void free_idle_memory();

public:
    explicit Queue(const DeviceInfo& info);

    std::string device_name;
    cl::Device device;
    cl::Context context;
    cl::CommandQueue commands;
    bool borrows = false;                            ///< kernels use the host's own pages: see `borrows_host_memory`
    bool discrete = false;                           ///< the device has memory of its own, across a bus
    bool waiting_sleeps = false;                     ///< the driver blocks while it waits, and does not spin
    double build_seconds = 0;                        ///< spent in the driver's compiler so far
    std::optional<std::vector<cl::Event>> launches;  ///< recorded while kernels are being timed
    bool simulated = false;                          ///< see `loses_track_of_buffers`
    std::vector<cl::Buffer> never_freed;             ///< every buffer of a simulated device
    std::optional<cl::Error> deferred;
    StagingPool staging;
    BufferPool buffers;
    std::function<void()> drop_cached_buffers;  ///< for when memory is short
    std::array<cl::Event, 2> last_copies;       ///< the latest copy in each direction
    /// A marker for all that the main queue has now. It becomes an event in `place_marker`, if anything holds it.
    std::shared_ptr<cl::Event> next_marker = std::make_shared<cl::Event>();

    const cl::CommandQueue& copies(Direction direction);
    /// The queue for mapping pinned blocks, which on any other queue would wait for the kernels.
    const cl::CommandQueue& pinning();
    void place_marker();
    /// An event for the end of all queued work.
    cl::Event end_of_work();

    /// Runs `call`, and turns an OpenCL failure into a SystemError that names the device and the status.
    template <class Call>
    auto checked(Call&& call) {
        try {
            return call();
        } catch (const cl::Error& error) {
            fail(error);
        }
    }

    /// As `checked`, for a call that may need memory. If there is none, it frees what lies idle and calls once more.
    template <class Call>
    auto allocating(Call&& call) {
        return checked([&] {
            try {
                return call();
            } catch (const cl::Error& error) {
                if (!is_out_of_memory(error)) throw;
            }
            free_idle_memory();
            return call();
        });
    }

    /// Throws that SystemError, with what the driver last told the context's callback.
    [[noreturn]] void fail(const cl::Error& error);

    /// Whether the context is not to be trusted: a command has ended abnormally, or none runs any more. A call that was
    /// only refused leaves the context as it was (the OpenCL specification, "Execution Model").
    [[nodiscard]] bool failed() const { return failed_; }
    /// Notes that the device has taken another context, to which the buffers of this one mean nothing.
    void abandon();
    /// Throws SystemError after `abandon`.
    void require_buffers();

    /// Keeps a failure that cannot be thrown where it arose, in a destructor, for the next `wait`.
    void defer(cl_int status, const char* call) {
        if (status != CL_SUCCESS) deferred.emplace(status, call);
    }

    [[nodiscard]] bool has_succeeded(const cl::Event& command);
    /// Returns when a command is done, and so are all before it. Throws if one of them failed.
    void wait(const cl::Event& command);
    /// Returns when all queued work is done.
    void finish();
};

}  // namespace lockstep::runtime
