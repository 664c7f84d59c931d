#pragma once

#include "lockstep/error.hpp"

#include <string>

namespace lockstep::runtime {

/// The driver's compiler rejected a source. Whose fault that is, only the one who supplied the source knows.
class BuildError : public SystemError {
public:
    BuildError(const std::string& summary, const std::string& log)
        : SystemError(summary + " The driver's log:\n" + log), log_(log) {}

    [[nodiscard]] const std::string& log() const { return log_; }

private:
    std::string log_;
};

}  // namespace lockstep::runtime
