#pragma once

#include "lockstep/error.hpp"
#include "runtime/device_info.hpp"
#include "runtime/pools.hpp"

#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::runtime {

/// An error in words, such as "clCreateBuffer failed with CL_OUT_OF_HOST_MEMORY (-6)".
std::string describe(const cl::Error& error);

/// A device's context and its queues, shared by its buffers and kernels. Kernels run in order on the main queue. A
/// device with memory of its own has another for each direction of long copies, which then run beside the kernels.
class Queue {
    // These members come before the context, whose callback writes them from any thread.
    std::mutex mutex_;
    std::string driver_message_;
    std::atomic<bool> failed_ = false;
    std::array<cl::CommandQueue, 2> copies_;
    cl::CommandQueue pinning_;

public:
    explicit Queue(const DeviceInfo& info);

    std::string device_name;
    cl::Device device;
    cl::Context context;
    cl::CommandQueue commands;
    bool shares_host_memory = false;
    bool discrete = false;                           ///< the device has memory of its own, across a bus
    bool waiting_sleeps = false;                     ///< the driver blocks while it waits, and does not spin
    double build_seconds = 0;                        ///< spent in the driver's compiler so far
    std::optional<std::vector<cl::Event>> launches;  ///< recorded while kernels are being timed
    bool simulated = false;                          ///< see `loses_track_of_buffers`
    std::vector<cl::Buffer> never_freed;             ///< every buffer of a simulated device
    std::optional<cl::Error> deferred;
    StagingPool staging;
    BufferPool buffers;
    std::array<cl::Event, 2> last_copies;  ///< the latest copy in each direction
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

    /// Throws that SystemError, with what the driver last told the context's callback.
    [[noreturn]] void fail(const cl::Error& error);

    /// Whether a call or a command has failed. OpenCL does not say whether the context still works after that.
    [[nodiscard]] bool failed() const { return failed_; }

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
