#include "array/map.hpp"
#include "array/stencil.hpp"
#include "diagnostics/benchmark.hpp"

#include <random>

namespace lockstep::diagnostics {
namespace {

using array::Type;

class Digest final : public array::Sink {
public:
    void begin(const array::Layout&) override {}
    void write(std::span<const std::byte> elements) override {
        value = 31 * value +
                std::hash<std::string_view>()({reinterpret_cast<const char*>(elements.data()), elements.size()});
    }

    std::uint64_t value = 0;
};

/// Floats in [-4, 4). The size stops growing at 256 MiB, which is beyond any cache.
array::Array noise(std::uint32_t scale) {
    const array::Layout layout{Type::f32, {128 * std::min(scale, 128U), 4096}};
    std::string bytes(layout.count() * sizeof(float), '\0');
    std::minstd_rand random;
    for (float& value : std::span(reinterpret_cast<float*>(bytes.data()), layout.count()))
        value = static_cast<float>(random() >> 7) * 0x1p-21F - 4;
    return {layout, std::move(bytes)};
}

/// Each element is read once and written once.
template <class Request, class Run>
Benchmark array_benchmark(const std::string& name, const std::string& formula, Run run) {
    return {name, "elements", Limit::bandwidth, 2 * sizeof(float),
            [=](std::uint32_t scale, const runtime::Execution& execution) {
                const Request request{{formula, {{"x", noise(scale)}}}};
                Digest digest;
                const runtime::Report report = run(request, execution, digest);
                return Sample{static_cast<double>(request.inputs.front().array.count()), digest.value, report};
            }};
}

}  // namespace

void add_array_benchmarks(std::vector<Benchmark>& benchmarks) {
    benchmarks.push_back(array_benchmark<array::MapRequest>("map sigmoid", "1 / (1 + exp(-x))", array::map));
    benchmarks.push_back(array_benchmark<array::StencilRequest>(
        "stencil blur", "(x[-1,0] + x[1,0] + x[0,-1] + x[0,1] + x[0,0]) / 5", array::stencil));
}

}  // namespace lockstep::diagnostics
