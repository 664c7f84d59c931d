#pragma once

#include "runtime/device.hpp"
#include "runtime/job.hpp"

#include <functional>

namespace lockstep::diagnostics {

struct Outcome {
    enum class Status {
        passed,
        limited,  ///< the device lacks something, and says so or is known to; no result of ours depends on it
        failed,
        skipped,
    };

    Status status = Status::passed;
    std::string detail;

    static Outcome of(const runtime::Verification& verification) {
        if (verification.passed()) return {Status::passed, "equal in " + verification.compared};
        return {Status::failed, verification.difference};
    }
    /// The outcome of a verified job whose answer is also known from elsewhere.
    static Outcome of(const runtime::Verification& verification, std::uint64_t answer, std::uint64_t known) {
        if (!verification.passed() || answer == known) return of(verification);
        return {Status::failed,
                "gives " + std::to_string(answer) + ", and the known answer is " + std::to_string(known)};
    }
};

/// What a check runs on.
struct Trial {
    runtime::Device& device;
    runtime::Execution execution;  ///< runs a job on that device, and verifies it
    bool tiny;                     ///< keep the work small enough for a simulator
};

struct Check {
    std::string name;
    std::function<Outcome(const Trial&)> run;
};

using Checks = std::vector<Check>;

void add_probes(Checks& checks);
void add_mandelbrot_checks(Checks& checks);
void add_pi_checks(Checks& checks);
void add_integration_checks(Checks& checks);
void add_life_checks(Checks& checks);
void add_array_checks(Checks& checks);

}  // namespace lockstep::diagnostics
