#include "diagnostics/bench.hpp"

#include "diagnostics/benchmark.hpp"

#include <algorithm>

namespace lockstep::diagnostics {
namespace {

Speed measure(const Benchmark& benchmark, const Peak& peak, runtime::Device& device,
              const runtime::Progress& progress) {
    const runtime::Execution plain{&device, false, progress.part(0, 0)};
    const std::uint32_t scale = scale_for(benchmark, 0.3, plain);
    const Sample verified = benchmark.run(scale, {&device, true, plain.progress});
    Speed speed{.name = benchmark.name,
                .unit = benchmark.unit,
                .limit = peak.name,
                .verification = verified.report.verification.value()};
    for (int run = 0; run < 3; ++run) {
        const Sample timed = benchmark.run(scale, plain);
        if (timed.digest != verified.digest)
            speed.verification.difference = "two runs of one job gave different results";
        speed.rate = std::max(speed.rate, timed.rate());
        speed.reference_rate =
            std::max(speed.reference_rate, benchmark.run(2, {nullptr, false, plain.progress}).rate());
    }
    const Sample timed = run_timing_kernels(benchmark, scale, plain);
    speed.seconds = timed.report.compute_seconds;
    speed.kernel_seconds = timed.kernel_seconds;
    speed.share_of_peak = speed.rate * benchmark.cost / peak.rate;
    speed.kernel_rate = std::max(speed.rate, timed.kernel_rate());
    return speed;
}

}  // namespace

BenchResult bench(runtime::Device& device, const runtime::Progress& progress,
                  const std::function<void(const BenchResult&, const std::string&)>& before_each) {
    if (before_each) before_each({}, "peaks");
    BenchResult result{measure_peaks(device, progress.part(0, 0.3))};
    const auto benchmarks = benchmarks_for(device);
    for (const Benchmark& benchmark : benchmarks) {
        if (before_each) before_each(result, benchmark.name);
        const Peak& peak = *std::ranges::find(result.peaks, benchmark.limit, &Peak::limit);
        result.speeds.push_back(
            measure(benchmark, peak, device, progress.part(0.3, 1).step(result.speeds.size(), benchmarks.size())));
    }
    return result;
}

}  // namespace lockstep::diagnostics
