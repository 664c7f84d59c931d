#include "diagnostics/tune.hpp"

#include "diagnostics/benchmark.hpp"
#include "io/error.hpp"
#include "io/text.hpp"

#include <algorithm>

namespace lockstep::diagnostics {
namespace {

/// Smaller gains are within the noise of a shared machine.
constexpr double least_gain = 1.04;

class Tuner {
public:
    Tuner(const Benchmark& benchmark, runtime::Device& device, const runtime::Progress& progress)
        : benchmark_(benchmark), device_(device), plain_{&device, false, progress},
          scale_(scale_for(benchmark, 0.06, plain_)), digest_(benchmark.run(scale_, plain_).digest) {
        // The candidates' large jobs are compared with this one.
        if (const runtime::Verification verification = verify(); !verification.passed()) {
            throw make_error<VerificationError>(
                ErrorKind::verification, "{}",
                fmt::format("nothing was tuned, because {} is wrong with the defaults: {}; "
                            "run `lockstep selftest`",
                            benchmark.name, verification.difference));
        }
    }

    /// Keeps `value` if it is right and faster, and returns by how much. Throws if it is wrong.
    double try_value(const std::string& name, unsigned value) {
        const runtime::Tuning incumbent = device_.tuning();
        runtime::Tuning candidate = incumbent;
        candidate[name] = value;
        try {
            device_.set_tuning(candidate);
            const runtime::Verification verification = verify();
            if (!verification.passed()) throw SystemError(verification.difference);
            // A win must repeat, because one of many tries will be lucky.
            double gain = race(candidate, incumbent);
            if (gain > least_gain) gain = std::min(gain, race(candidate, incumbent));
            device_.set_tuning(gain > least_gain ? candidate : incumbent);
            return gain > least_gain ? gain : 1;
        } catch (const Error&) {
            device_.set_tuning(incumbent);
            throw;
        }
    }

private:
    [[nodiscard]] runtime::Verification verify() const {
        return benchmark_.run(1, {&device_, true, plain_.progress}).report.verification.value();
    }

    /// The two take turns, so that a change in the machine's load falls on both.
    double race(const runtime::Tuning& candidate, const runtime::Tuning& incumbent) {
        double candidate_rate = 0;
        double incumbent_rate = 0;
        for (int turn = 0; turn < 3; ++turn) {
            candidate_rate = std::max(candidate_rate, rate_with(candidate));
            incumbent_rate = std::max(incumbent_rate, rate_with(incumbent));
        }
        return candidate_rate / incumbent_rate;
    }

    double rate_with(const runtime::Tuning& tuning) {
        device_.set_tuning(tuning);
        const Sample sample = run_timing_kernels(benchmark_, scale_, plain_);
        if (sample.digest != digest_) throw system_failure("it changes the result of a large job");
        return sample.kernel_rate();
    }

    const Benchmark& benchmark_;
    runtime::Device& device_;
    runtime::Execution plain_;
    std::uint32_t scale_;
    std::uint64_t digest_;
};

void tune_parameter(Tuner& tuner, const runtime::Tunable& tunable, runtime::Device& device,
                    const std::function<bool()>& out_of_time, TuneResult& result) {
    double gain = 1;
    for (const unsigned value : tunable.choices) {
        if (value == tunable.default_value) continue;
        result.complete = result.complete && !out_of_time();
        if (!result.complete) break;
        try {
            gain *= tuner.try_value(tunable.name, value);
        } catch (const SystemError& error) {
            result.rejected.push_back(fmt::format("{} = {}: {}", tunable.name, value, message_of(error)));
        }
    }
    result.parameters.push_back({tunable.name, tunable.default_value, device.value_of(tunable), gain});
}

}  // namespace

TuneResult tune(runtime::Device& device, std::string_view only, double max_seconds, const runtime::Progress& progress) {
    auto benchmarks = benchmarks_for(device);
    for (Benchmark& benchmark : benchmarks) {
        std::erase_if(benchmark.tunables, [&](const runtime::Tunable& tunable) {
            return tunable.choices.size() < 2 || tunable.name.find(only) == std::string::npos;
        });
    }
    std::erase_if(benchmarks, [](const Benchmark& benchmark) { return benchmark.tunables.empty(); });
    if (benchmarks.empty())
        throw input_error("no parameter has '{}' in its name; try mandelbrot or life", io::printable(only));

    const runtime::Stopwatch stopwatch;
    TuneResult result;
    for (std::size_t i = 0; i < benchmarks.size() && result.complete; ++i) {
        runtime::Tuning tuning = device.tuning();
        for (const runtime::Tunable& tunable : benchmarks[i].tunables) tuning[tunable.name] = tunable.default_value;
        device.set_tuning(tuning);
        Tuner tuner(benchmarks[i], device, progress.step(i, benchmarks.size()).part(0, 0));
        for (const runtime::Tunable& tunable : benchmarks[i].tunables)
            tune_parameter(
                tuner, tunable, device, [&] { return stopwatch.seconds() > max_seconds; }, result);
    }
    return result;
}

}  // namespace lockstep::diagnostics
