// What the promise of equal bits assumes of a device, tried one operation at a time.

#include "diagnostics/check.hpp"
#include "io/text.hpp"
#include "runtime/quirks.hpp"

#include <fmt/core.h>

#include <cmath>
#include <random>

namespace lockstep::diagnostics {
namespace {

using Status = Outcome::Status;

/// In the order of the kernel's results.
enum Operation { multiply_add, fused, divide, root };

template <class Real>
Real on_host(Operation operation, Real a, Real b, Real c) {
    switch (operation) {
    case multiply_add: return a * b + c;
    case fused: return std::fma(a, b, c);
    case divide: return a / b;
    case root: break;
    }
    return std::sqrt(std::abs(a));
}

/// Tries operations on random operands, of which `a` and `c` are near `size`. `c` nearly cancels the product, so that
/// a missing rounding shows. Any difference fails a `required` feature, and only limits another.
template <class Real>
Outcome compare(const Trial& trial, std::initializer_list<Operation> operations, Real size, bool required,
                std::string_view fault) {
    const std::uint32_t count = trial.tiny ? 16 : 20'000;
    std::mt19937_64 random;
    const auto near_one = [&] { return static_cast<Real>(1 + 0x1p-53 * static_cast<double>(random() >> 11)); };
    std::vector<Real> operands;
    for (std::uint32_t i = 0; i < count; ++i)
        operands.insert(operands.end(), {size * near_one(), near_one(), -2 * size * near_one()});

    const auto kernel = trial.device.kernel("diagnostics/probes.cl", "operations", {{"DOUBLE", sizeof(Real) == 8}});
    auto buffer = trial.device.buffer<Real>(4 * count);
    kernel({{count}, {64}}, buffer, trial.device.buffer_of<Real>(operands), count);
    const auto results = buffer.map_for_reading();
    std::size_t wrong = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
        for (const Operation operation : operations)
            wrong += results[4 * i + operation] !=
                             on_host(operation, operands[3 * i], operands[3 * i + 1], operands[3 * i + 2])
                         ? 1
                         : 0;
    }
    const std::string all = io::counted(count * operations.size(), "result");
    if (wrong == 0) return {Status::passed, "equal in all " + all};
    return {required ? Status::failed : Status::limited,
            fmt::format("{} of {} differ: {}", io::with_commas(wrong), all, fault)};
}

template <class Real>
void add_arithmetic(Checks& checks, const std::string& type) {
    constexpr bool doubles = sizeof(Real) == 8;
    const auto claims = [](const Trial& trial) {
        return doubles ? trial.device.info().fp64 : trial.device.info().fp32;
    };
    checks.push_back({type + ": no contraction", doubles, [](const Trial& trial) {
                          return compare<Real>(trial, {multiply_add}, 1, true,
                                               "the compiler fuses a*b+c against orders");
                      }});
    checks.push_back({type + ": fma", doubles, [](const Trial& trial) {
                          return compare<Real>(trial, {fused}, 1, true, "fma is not rounded once");
                      }});
    checks.push_back({type + ": denormals", doubles, [claims](const Trial& trial) {
                          return compare<Real>(trial, {multiply_add}, std::numeric_limits<Real>::min() / 16,
                                               claims(trial).denormals, "denormals are flushed to zero");
                      }});
    checks.push_back({type + ": divide and sqrt", doubles, [](const Trial& trial) {
                          return compare<Real>(trial, {divide, root}, 1, doubles, "they are approximate");
                      }});
}

/// Returns the passes that the device made, or nothing if it made all of them and still got the wrong state.
std::optional<std::uint32_t> run_loop(runtime::Device& device, std::uint32_t passes) {
    auto result = device.buffer<std::uint32_t>(2);
    device.kernel("diagnostics/probes.cl", "long_loop", {{"DOUBLE", 0}})({}, result, passes);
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
    const auto loop = device.kernel("diagnostics/probes.cl", "long_loop", {{"DOUBLE", 0}});
    const runtime::ComputeClock clock(&device);
    const double theirs = device.driver_seconds([&] { loop({}, result, 5'000'000U); });
    const double ours = clock.seconds();
    const bool plausible = theirs > ours / 10 && theirs < ours * 1.1;
    return {plausible ? Status::passed : Status::limited,
            fmt::format("the driver reports {:.3g} ms for a launch of {:.3g} ms{}", 1e3 * theirs, 1e3 * ours,
                        plausible ? "" : "; Lockstep uses the host's clock")};
}

}  // namespace

void add_probes(Checks& checks) {
    add_arithmetic<float>(checks, "float");
    add_arithmetic<double>(checks, "double");
    checks.push_back({"long loops", false, long_loops});
    checks.push_back({"event timers", false, timers});
}

}  // namespace lockstep::diagnostics
