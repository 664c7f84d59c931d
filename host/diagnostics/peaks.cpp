#include "diagnostics/peaks.hpp"

#include "runtime/pacer.hpp"
#include "runtime/quirks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace lockstep::diagnostics {
namespace {

using runtime::Device;
using runtime::Shape;

constexpr int runs = 6;

struct Measured {
    double rate = 0;
    bool verified = true;

    /// The faster of two ways to do the same.
    [[nodiscard]] Measured or_else(const Measured& other) const {
        return {std::max(rate, other.rate), verified && other.verified};
    }
};

template <class Work>
double seconds_of(Device& device, Work&& work) {
    const runtime::ComputeClock clock(&device);
    work();
    device.finish();
    return clock.seconds();
}

template <class Work>
double best_rate(Device& device, double amount, Work&& work) {
    double rate = 0;
    for (int run = 0; run < runs; ++run) rate = std::max(rate, amount / seconds_of(device, work));
    return rate;
}

/// `step` is two operations in OpenCL C, and `on_host` the same two in C++.
template <class T, class Step>
Measured arithmetic(Device& device, const std::string& type, const std::string& step, Step&& on_host, T a, T b) {
    constexpr std::uint32_t repeats = 16;  // REPEATS in the kernel
    const bool cpu = device.shape() == Shape::cpu;
    const unsigned lanes = device.lanes(sizeof(T));
    const unsigned chains = cpu ? 12 : 8;
    const std::size_t items = std::size_t{device.info().compute_units} * 4096;
    const auto kernel = device.kernel(
        "diagnostics/peaks.cl", "arithmetic",
        {{"TYPE", type}, {"DOUBLE", sizeof(T) == 8}, {"LANES", lanes}, {"CHAINS", chains}, {"STEP", step}},
        runtime::Reals::drivers);
    auto results = device.buffer<T>(items * lanes);
    runtime::Pacer pacer(1, runtime::max_loop_passes(device.info()) / (repeats * chains));
    Measured measured;
    for (int run = 0; run < runs + 2; ++run) {
        const auto passes = static_cast<std::uint32_t>(pacer.size());
        const double seconds = seconds_of(device, [&] { kernel({{items}, {cpu ? 1U : 256U}}, results, passes, a, b); });
        pacer.record(passes, seconds);
        measured.rate =
            std::max(measured.rate, 2.0 * repeats * chains * lanes * passes * static_cast<double>(items) / seconds);

        T expected = 0;  // of the last lane of the last work-item
        for (unsigned chain = 0; chain < chains; ++chain) {
            auto x = static_cast<T>(lanes - 1 + chain + (items - 1) % 4);
            for (std::uint64_t i = 0; i < std::uint64_t{repeats} * passes; ++i) x = on_host(x);
            expected += x;
        }
        measured.verified = measured.verified && results.at(results.size() - 1) == expected;
    }
    return measured;
}

template <class Real>
Measured real_arithmetic(Device& device, const std::string& type, const runtime::FloatSupport& support) {
    const auto a = static_cast<Real>(1 - 0x1p-20);
    const auto b = static_cast<Real>(0.3);
    if (!support.fma)
        return arithmetic(
            device, type, "x * a + b", [&](Real x) { return x * a + b; }, a, b);
    return arithmetic(
        device, type, "fma(x, (VECTOR(TYPE))a, (VECTOR(TYPE))b)", [&](Real x) { return std::fma(x, a, b); }, a, b);
}

/// Some devices multiply as fast as they add, and others far slower.
Measured integer_arithmetic(Device& device) {
    const std::uint32_t a = 0x9E3779B9;
    const std::uint32_t b = 0xBB67AE85;
    return arithmetic(
               device, "uint", "x * x + b", [&](std::uint32_t x) { return x * x + b; }, a, b)
        .or_else(arithmetic(
            device, "uint", "(x ^ a) + b", [&](std::uint32_t x) { return (x ^ a) + b; }, a, b));
}

/// Memory and transfers, on an array that is far larger than any cache.
class MemoryPeaks {
public:
    explicit MemoryPeaks(Device& device)
        : device_(device), lanes_(std::max(4U, device.lanes(4))),
          values_(std::bit_floor(std::min({std::uint64_t{256} << 20, device.info().max_buffer_bytes,
                                           device.info().global_memory_bytes / 4})) /
                  4),
          source_(device.buffer<std::uint32_t>(values_.size())), target_(device.buffer<std::uint32_t>(values_.size())) {
        for (std::uint32_t i = 0; i < values_.size(); ++i) values_[i] = i * 0x9E3779B9 >> 7;
        source_.write(values_);
    }

    /// The better of reading alone, and of copying, where the bytes written count too.
    Measured bandwidth() {
        const bool cpu = device_.shape() == Shape::cpu;
        const std::uint32_t length = cpu ? 1024 : 16;
        const runtime::Grid grid{{values_.size() / lanes_ / length}, {cpu ? 1U : 256U}};
        auto sums = device_.buffer<std::uint32_t>(grid.items.x);
        // One launch on a fast GPU takes hardly longer than waiting for it.
        const auto rate_of = [&, launches = is_discrete(device_.info()) ? 16 : 1](const runtime::Kernel& each,
                                                                                  const auto& target, double amount) {
            return best_rate(device_, launches * amount, [&] {
                for (int i = 0; i < launches; ++i) each(grid, target, source_, length);
            });
        };
        Measured reading{rate_of(kernel("sum"), sums, bytes())};
        const auto total = [](const auto& words) {
            return std::accumulate(words.begin(), words.end(), std::uint32_t{0});
        };
        reading.verified = total(sums.map_for_reading()) == total(values_);
        const double copying = rate_of(kernel("copy"), target_, 2 * bytes());
        return reading.or_else({copying, std::ranges::equal(target_.map_for_reading(), values_)});
    }

    Measured upload() {
        target_.clear();
        const double rate = best_rate(device_, bytes(), [&] { target_.write(values_); });
        return {rate, std::ranges::equal(target_.map_for_reading(), values_)};
    }

    Measured download() {
        std::vector<std::uint32_t> copy(values_.size());
        const double rate = best_rate(device_, bytes(), [&] { source_.read(copy); });
        return {rate, copy == values_};
    }

    /// Each is waited for.
    Measured launches() {
        constexpr std::uint32_t count = 200;
        auto counter = device_.buffer<std::uint32_t>(1);
        counter.clear();
        const double rate = best_rate(device_, count, [&, launch = kernel("count_launch")] {
            for (std::uint32_t i = 0; i < count; ++i) {
                launch({}, counter, 1U);
                device_.finish();
            }
        });
        return {rate, counter.at(0) == runs * count};
    }

private:
    [[nodiscard]] double bytes() const { return 4 * static_cast<double>(values_.size()); }

    runtime::Kernel kernel(const std::string& name) {
        return device_.kernel("diagnostics/memory.cl", name,
                              {{"LANES", lanes_}, {"RUNS", device_.shape() == Shape::cpu}});
    }

    Device& device_;
    unsigned lanes_;
    std::vector<std::uint32_t> values_;
    runtime::Buffer<std::uint32_t> source_, target_;
};

}  // namespace

std::vector<Peak> measure_peaks(Device& device, const runtime::Progress& progress) {
    std::vector<Peak> peaks;
    const auto add = [&](Limit limit, const char* name, const char* unit, const Measured& measured) {
        peaks.push_back({limit, name, measured.rate, unit, measured.verified});
        progress.report(static_cast<double>(peaks.size()) / 7);
    };
    const runtime::DeviceInfo& info = device.info();
    add(Limit::float_arithmetic, "float", "operations", real_arithmetic<float>(device, "float", info.fp32));
    if (info.fp64.available)
        add(Limit::double_arithmetic, "double", "operations", real_arithmetic<double>(device, "double", info.fp64));
    add(Limit::integer_arithmetic, "integer", "operations", integer_arithmetic(device));
    MemoryPeaks memory(device);
    add(Limit::bandwidth, "bandwidth", "bytes", memory.bandwidth());
    add(Limit::upload, "host to device", "bytes", memory.upload());
    add(Limit::download, "device to host", "bytes", memory.download());
    add(Limit::launches, "launch", "launches", memory.launches());
    return peaks;
}

}  // namespace lockstep::diagnostics
