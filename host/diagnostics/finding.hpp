#pragma once

#include <string>
#include <vector>

namespace lockstep::diagnostics {

struct Finding {
    enum class Severity { error, warning, info };

    Severity severity = Severity::info;
    std::string message;
    std::string fix;  ///< empty only for an info
};

using Findings = std::vector<Finding>;

}  // namespace lockstep::diagnostics
