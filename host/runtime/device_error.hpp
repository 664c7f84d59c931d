#pragma once

#include "io/error.hpp"

#include <string>

namespace lockstep::runtime {

/// An OpenCL call or a queued command failed.
class DeviceError : public SystemError {
public:
    DeviceError(const std::string& device, const std::string& cause, const std::string& advice)
        : SystemError(system_failure("\"{}\": {}; {}", device, cause, advice)), cause_(cause) {}

    [[nodiscard]] const std::string& cause() const { return cause_; }

private:
    std::string cause_;
};

}  // namespace lockstep::runtime
