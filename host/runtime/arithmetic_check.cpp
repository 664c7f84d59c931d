#include "runtime/arithmetic_check.hpp"

#include "runtime/arithmetic_probe.hpp"
#include "runtime/program_builder.hpp"
#include "runtime/quirks.hpp"

#include <fmt/core.h>

#include <cstring>

namespace lockstep::runtime {
namespace {

/// It is cached as its bytes. A change to it or to the probe's operands needs a new version.
struct Verdict {
    static constexpr int version = 2;

    ProbeResult floats, doubles;
    std::uint32_t integer_route = 0;  ///< for float divide and sqrt
    std::uint32_t double_slowdown = 1;
};

Verdict probe(Device& device) {
    const DeviceInfo& info = device.info();
    const std::uint32_t count = is_simulator(info) ? 16 : 1024;
    Verdict verdict{probe_arithmetic<float>(device, count, Reals::drivers)};
    // A driver's divide may flush denormals where its other operations keep them.
    const bool wrong =
        verdict.floats.divide_sqrt.wrong != 0 || (info.fp32.denormals && verdict.floats.denormals.wrong != 0);
    if (wrong && info.fp32.exact_divide_sqrt) {
        FloatSupport inexact = info.fp32;
        inexact.exact_divide_sqrt = false;
        device.correct_arithmetic(inexact, info.fp64);
        verdict.floats = probe_arithmetic<float>(device, count, Reals::drivers);
    }
    verdict.integer_route = info.fp32.exact_divide_sqrt ? 0 : 1;
    if (!info.fp64.available) return verdict;
    verdict.doubles = probe_arithmetic<double>(device, count, Reals::drivers);
    if (info.type != DeviceType::cpu) verdict.double_slowdown = measure_double_slowdown(device);
    return verdict;
}

Verdict cached_verdict(Device& device) {
    const DeviceInfo& info = device.info();
    const std::string key =
        fmt::format("lockstep-verdict {} {} {} {} {}\n{}", Verdict::version, to_string(info.type),
                    to_string(device.shape()), info.fp32.denormals, info.fp64.available,
                    build_key(info, assemble_source(embedded_kernel("common/arithmetic_probe.cl"), {})));
    Verdict verdict;
    if (const auto bytes = device.cache().load(key); bytes && bytes->size() == sizeof verdict) {
        std::memcpy(&verdict, bytes->data(), sizeof verdict);
        return verdict;
    }
    verdict = probe(device);
    device.cache().store(key, {reinterpret_cast<const char*>(&verdict), sizeof verdict});
    return verdict;
}

FloatSupport corrected(FloatSupport claimed, const ProbeResult& seen) {
    claimed.denormals = claimed.denormals && seen.denormals.wrong == 0;
    claimed.is_sound = seen.contraction.wrong == 0 && seen.fma.wrong == 0 && seen.divide_sqrt.wrong == 0;
    return claimed;
}

void add_faults(std::vector<std::string>& faults, const ProbeResult& seen, std::string_view type) {
    if (seen.contraction.wrong != 0)
        faults.push_back(fmt::format("fuses or reorders {} multiplies and adds against orders", type));
    if (seen.fma.wrong != 0) faults.push_back(fmt::format("rounds a {} fma wrongly", type));
    if (seen.divide_sqrt.wrong != 0) faults.push_back(fmt::format("rounds {} division or sqrt wrongly", type));
}

}  // namespace

std::vector<std::string> check_arithmetic(Device& device) {
    const Verdict verdict = cached_verdict(device);
    FloatSupport fp32 = corrected(device.info().fp32, verdict.floats);
    FloatSupport fp64 = corrected(device.info().fp64, verdict.doubles);
    fp32.exact_divide_sqrt = verdict.integer_route == 0;
    fp64.slowdown = verdict.double_slowdown;
    device.correct_arithmetic(fp32, fp64);

    std::vector<std::string> faults;
    add_faults(faults, verdict.floats, "float");
    add_faults(faults, verdict.doubles, "double");
    if (verdict.doubles.denormals.wrong != 0) faults.emplace_back("gets double denormals wrong");
    return faults;
}

}  // namespace lockstep::runtime
