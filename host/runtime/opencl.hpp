#pragma once
// The one place that includes OpenCL. Only the runtime's .cpp files include this header.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include "lockstep/error.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::runtime {

/// For example "clCreateBuffer failed with CL_OUT_OF_HOST_MEMORY (-6)".
std::string describe(const cl::Error& error);

[[noreturn]] void throw_device_error(std::string_view device, const cl::Error& error);

/// Runs `call`, and turns an OpenCL failure into a SystemError that names the device and the status.
template <class Call>
auto checked(std::string_view device, Call&& call) {
    try {
        return call();
    } catch (const cl::Error& error) {
        throw_device_error(device, error);
    }
}

/// A device's context and its one in-order queue, shared by its buffers and kernels.
struct Queue {
    std::string device_name;
    cl::Device device;
    cl::Context context;
    cl::CommandQueue commands;
    bool shares_host_memory = false;
    bool waiting_sleeps = false;          ///< the driver blocks while it waits, and does not spin
    double build_seconds = 0;             ///< spent in the driver's compiler so far
    cl::Event* launch_event = nullptr;    ///< if set, gets each launch's event
    bool simulated = false;               ///< see `loses_track_of_buffers`
    std::vector<cl::Buffer> never_freed;  ///< if so
    std::optional<cl::Error> deferred;

    /// Keeps a failure that cannot be thrown where it arose, in a destructor, for the next `wait`.
    void defer(cl_int status, const char* call) {
        if (status != CL_SUCCESS) deferred.emplace(status, call);
    }

    /// Returns when a command is done, and so are all before it. Throws if one of them failed.
    void wait(const cl::Event& command);
    /// Returns when all queued work is done.
    void finish();
};

}  // namespace lockstep::runtime
