#include "formula/opencl.hpp"
#include "lockstep/error.hpp"
#include "montecarlo/sampler.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/device.hpp"
#include "runtime/quirks.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lockstep::montecarlo {
namespace {

using runtime::Device;

void check_device(const Model& model, Method method, const Device& device) {
    const formula::Formula& integrand = model.integrand();
    if (integrand.uses(formula::Type::f64) && !device.info().fp64.available)
        throw InputError(fmt::format("\"{}\" has no double precision; use --precision single or another --device",
                                     device.info().name));
    std::uint64_t passes = 1 + (method == Method::vegas ? model.dimensions() : 0);
    for (const formula::Node& node : integrand.nodes) {
        if (formula::is_reduction(node.operation)) passes += integrand.nodes[node.operands[0]].length;
    }
    if (passes * strand_length > runtime::max_loop_passes(device.info()))
        throw InputError(fmt::format(
            "\"{}\" cuts long loops short, and this formula has too many dimensions for it; use another --device",
            device.info().name));
}

/// A sample is one long chain of dependent operations. Vectors of two registers let two chains overlap.
unsigned lanes_on(const Device& device) {
    return runtime::compiles_vectors_slowly(device.info()) ? 1 : device.lanes(sizeof(float));
}

runtime::Kernel build(const Model& model, Method method, unsigned lanes, Device& device) {
    check_device(model, method, device);
    const bool doubles = model.integrand().uses(formula::Type::f64);
    const auto draw = [&](const formula::Parameter& parameter) {
        return fmt::format("draw(at, {}{})", model.dimension_of(parameter), parameter.length != 0 ? " + i" : "");
    };
    const std::string source =
        fmt::format("{}#include \"montecarlo/integrate.cl\"\nINLINE reals integrand(sample at) {{\n{}}}\n",
                    formula::library_source(doubles), formula::body_source(model.integrand(), draw));
    return device.kernel({"montecarlo/formula", source}, "integrate",
                         {{"REAL", std::string(formula::opencl_type(model.real()))},
                          {"DOUBLE", model.real() == formula::Type::f64},
                          {"HAS_DOUBLE", doubles},
                          {"LANES", lanes},
                          {"DIMENSIONS", model.dimensions()},
                          {"SOBOL", method == Method::sobol},
                          {"BINS", method == Method::vegas ? vegas_bins : 0}});
}

template <class Real>
class DeviceSampler final : public Sampler {
public:
    DeviceSampler(const Model& model, Method method, Device& device)
        : model_(model), device_(device), lanes_(lanes_on(device)), kernel_(build(model, method, lanes_, device)) {}

    [[nodiscard]] std::uint32_t parallel_strands() const override {
        return std::min(max_strands(),
                        device_.info().compute_units * (device_.info().type == runtime::DeviceType::cpu ? lanes_ : 64));
    }

    /// This keeps the table of Sobol's starting points within 32 MiB.
    [[nodiscard]] std::uint32_t max_strands() const override { return (1U << 22) / std::max(4U, model_.dimensions()); }

    std::vector<Strand> run(const Points& points, const Batch& batch, std::vector<double>* values) override {
        const std::uint32_t pitch = runtime::round_up(batch.strands, lanes_);
        auto sums = device_.buffer<Real>(std::size_t{5} * pitch);
        auto kept = device_.buffer<Real>(values != nullptr ? std::size_t{batch.length} * pitch : 0);
        const auto steps = sobol_table(points, strand_length, 0, 1, false);
        const auto starts = sobol_table(points, pitch, batch.first_sample, strand_length, true);
        const auto edges = device_.buffer_of<Real>(std::vector<Real>(points.edges.begin(), points.edges.end()));
        kernel_({{pitch / lanes_}, {device_.shape() == runtime::Shape::cpu ? 1U : 64U}}, sums, kept, steps, starts,
                edges, points.seed, batch.first_sample, pitch, batch.length, std::uint32_t{values != nullptr});

        const auto rows = sums.map_for_reading();
        const auto kept_rows = kept.map_for_reading();
        std::vector<Strand> strands(batch.strands);
        for (std::uint32_t s = 0; s < batch.strands; ++s) {
            const auto row = [&](std::size_t number) { return static_cast<double>(rows[number * pitch + s]); };
            strands[s] = {row(0), row(1), row(2), row(3), row(4)};
            for (std::size_t at = s; at < kept_rows.size(); at += pitch)
                values->push_back(static_cast<double>(kept_rows[at]));
        }
        return strands;
    }

private:
    /// For each dimension, `count` points or offsets of the sequence. Nothing for Philox.
    runtime::Buffer<std::uint64_t> sobol_table(const Points& points, std::uint32_t count, std::uint64_t first,
                                               std::uint64_t stride, bool shifted) {
        std::vector<std::uint64_t> table;
        for (std::uint32_t dimension = 0; points.sobol && dimension < model_.dimensions(); ++dimension) {
            std::uint64_t bits =
                shifted ? points.sobol->point(dimension, first) : points.sobol->offset(dimension, first);
            for (std::uint64_t index = first; index < first + count * stride; index += stride) {
                table.push_back(bits);
                bits ^= points.sobol->offset(dimension, index ^ (index + stride));
            }
        }
        return device_.buffer_of<std::uint64_t>(table);
    }

    const Model& model_;
    Device& device_;
    unsigned lanes_;
    runtime::Kernel kernel_;
};

}  // namespace

std::unique_ptr<Sampler> make_device_sampler(const Model& model, Method method, Device& device) {
    if (model.real() == formula::Type::f32) return std::make_unique<DeviceSampler<float>>(model, method, device);
    return std::make_unique<DeviceSampler<double>>(model, method, device);
}

}  // namespace lockstep::montecarlo
