// What the promise of equal bits assumes of a device, tried one operation at a time.

#include "diagnostics/check.hpp"
#include "io/text.hpp"
#include "runtime/arithmetic_probe.hpp"
#include "runtime/quirks.hpp"

#include <fmt/core.h>

namespace lockstep::diagnostics {
namespace {

using runtime::ProbeResult;
using Status = Outcome::Status;

/// Why a type that is not exact is emulated.
std::string_view reason_to_emulate(const runtime::FloatSupport& support) {
    if (!support.available) return "the device has none";
    return support.is_sound ? "the driver flushes denormals" : "the driver's own are wrong";
}

/// Tries the arithmetic that jobs get, be it the driver's or emulated.
template <class Real>
Check arithmetic_check(const std::string& name, ProbeResult::Tally ProbeResult::*part, std::string_view fault) {
    return {
        (sizeof(Real) == 8 ? "double: " : "float: ") + name, [=](const Trial& trial) -> Outcome {
            const runtime::FloatSupport& support =
                sizeof(Real) == 8 ? trial.device.info().fp64 : trial.device.info().fp32;
            const auto tally =
                runtime::probe_arithmetic<Real>(trial.device, trial.tiny ? 16 : 80'000, runtime::Reals::exact).*part;
            const std::string all = io::counted(tally.tried, "result");
            if (tally.wrong != 0)
                return {Status::failed, fmt::format("{} of {} differ: {}", io::with_commas(tally.wrong), all, fault)};
            if (!support.is_exact())
                return {Status::passed,
                        fmt::format("equal in all {}, emulated because {}", all, reason_to_emulate(support))};
            const bool is_slower = part == &ProbeResult::divide_sqrt && !support.exact_divide_sqrt;
            return {Status::passed,
                    fmt::format("equal in all {}{}", all, is_slower ? ", by the slower integer route" : "")};
        }};
}

template <class Real>
void add_arithmetic(Checks& checks) {
    checks.push_back(
        arithmetic_check<Real>("no contraction", &ProbeResult::contraction, "the compiler fuses a*b+c against orders"));
    checks.push_back(arithmetic_check<Real>("fma", &ProbeResult::fma, "fma is not rounded once"));
    checks.push_back(arithmetic_check<Real>("denormals", &ProbeResult::denormals, "denormals are flushed to zero"));
    checks.push_back(arithmetic_check<Real>("divide and sqrt", &ProbeResult::divide_sqrt, "they are approximate"));
}

/// Returns the passes that the device made, or nothing if it made all of them and still got the wrong state.
std::optional<std::uint32_t> run_loop(runtime::Device& device, std::uint32_t passes) {
    auto result = device.buffer<std::uint32_t>(2);
    device.kernel("diagnostics/probes.cl", "long_loop")({}, result, passes);
    const std::uint32_t made = result.at(1);
    if (made != passes) return made;
    std::uint32_t state = 1;
    for (std::uint32_t i = 0; i < passes; ++i) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
    }
    return state == result.at(0) ? std::optional(made) : std::nullopt;
}

Outcome long_loops(const Trial& trial) {
    const std::uint32_t passes = trial.tiny ? 100 : 1'000'000;
    const auto made = run_loop(trial.device, passes);
    if (!made) return {Status::failed, "a loop of shifts gives a wrong result"};
    if (*made == passes) return {Status::passed, io::with_commas(passes) + " passes in one work-item"};
    const bool allowed_for = *made > runtime::max_loop_passes(trial.device.info());
    return {allowed_for ? Status::limited : Status::failed,
            fmt::format("the driver leaves a loop after {} passes{}", io::with_commas(*made),
                        allowed_for ? ", so launches are kept shorter" : "")};
}

Outcome timers(const Trial& trial) {
    if (trial.tiny) return {Status::skipped, "a tiny launch is too short to time"};
    runtime::Device& device = trial.device;
    auto result = device.buffer<std::uint32_t>(2);
    const auto loop = device.kernel("diagnostics/probes.cl", "long_loop");
    const runtime::ComputeClock clock(&device);
    const double theirs = device.kernel_seconds([&] { loop({}, result, 5'000'000U); });
    const double ours = clock.seconds();
    const bool plausible = theirs > ours / 10 && theirs < ours * 1.1;
    return {plausible ? Status::passed : Status::limited,
            fmt::format("the driver reports {:.3g} ms for a launch of {:.3g} ms{}", 1e3 * theirs, 1e3 * ours,
                        plausible ? "" : "; Lockstep uses the host's clock")};
}

}  // namespace

void add_probes(Checks& checks) {
    add_arithmetic<float>(checks);
    add_arithmetic<double>(checks);
    checks.push_back({"long loops", long_loops});
    checks.push_back({"event timers", timers});
}

}  // namespace lockstep::diagnostics
