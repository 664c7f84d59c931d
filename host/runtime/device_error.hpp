#pragma once

#include "io/error.hpp"

#include <string>

namespace lockstep::runtime {

/// An OpenCL call or a queued command failed.
class DeviceError : public SystemError {
public:
    DeviceError(ErrorKind kind, const std::string& device, const std::string& cause, const std::string& advice)
        : SystemError(make_error<SystemError>(kind, "\"{}\": {}; {}", device, cause, advice)), cause_(cause) {}

    [[nodiscard]] const std::string& cause() const { return cause_; }

private:
    std::string cause_;
};

/// A kernel's `reqd_work_group_size` exceeds the limit that the driver reports, and the driver did refuse to launch it.
class GroupRefused : public DeviceError {
public:
    explicit GroupRefused(const DeviceError& error) : DeviceError(error) {}
};

}  // namespace lockstep::runtime
