#pragma once
// The boundary that every function of the C interface goes through.

#include "lockstep/lockstep.h"

#include <functional>
#include <string>
#include <vector>

namespace lockstep::api {

using Warnings = std::vector<std::string>;

lockstep_status run_call(const std::function<void(Warnings&)>& body) noexcept;

/// Runs `body(warnings)` with IEEE 754's default arithmetic, whatever the caller has set, and turns its outcome into a
/// status and this thread's messages.
template <class Body>
lockstep_status call(const Body& body) noexcept {
    return run_call(std::cref(body));  // a function holds a reference without allocating, and so cannot throw
}

/// This thread's texts for lockstep_last_source.
std::vector<std::string>& last_sources();

/// Within a call and on its thread, gives the caller's code its own floating-point environment, to use and to change.
class CallersArithmetic {
public:
    CallersArithmetic();
    ~CallersArithmetic();
    CallersArithmetic(const CallersArithmetic&) = delete;
    CallersArithmetic& operator=(const CallersArithmetic&) = delete;
};

}  // namespace lockstep::api
