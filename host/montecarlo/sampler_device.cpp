#include "formula/opencl.hpp"
#include "lockstep/error.hpp"
#include "montecarlo/sampler.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/device.hpp"
#include "runtime/pacer.hpp"
#include "runtime/quirks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace lockstep::montecarlo {
namespace {

using runtime::Device;

using uint = std::uint32_t;  // as in OpenCL C
using ulong = std::uint64_t;
#include "../../kernels/montecarlo/integrate_launch.cl"

/// What one sample takes, roughly and at most.
struct SampleCost {
    std::uint64_t loop_passes, instructions;
};

SampleCost sample_cost(const Model& model, Method method) {
    constexpr std::uint64_t instructions_a_draw = 32;
    const formula::Formula& integrand = model.integrand();
    std::uint64_t passes = 1 + (method == Method::vegas ? model.dimensions() : 0), reductions = 0;
    for (const formula::Node& node : integrand.nodes) {
        if (!formula::is_reduction(node.operation)) continue;
        passes += integrand.nodes[node.operands[0]].length;
        ++reductions;
    }
    // Any node may be a pass of a rerolled loop, and each reduction computes its vector anew.
    return {passes + integrand.nodes.size(),
            (integrand.cost() + instructions_a_draw * model.dimensions()) * std::max<std::uint64_t>(reductions, 1)};
}

void check_device(const Model& model, Method method, const Device& device) {
    const formula::Formula& integrand = model.integrand();
    if (integrand.uses(formula::Type::f64) && !device.info().fp64.available)
        throw InputError(fmt::format("\"{}\" has no double precision; use --precision single or another --device",
                                     device.info().name));
    // The least launch is one chunk of one replicate: Sobol's table, or VEGAS's smaller grid, and the chunk's values.
    const std::uint64_t row = method == Method::sobol ? chunk_length : method == Method::vegas ? vegas_bins + 1 : 0;
    const std::uint64_t table = model.dimensions() * row * sizeof(double), values = chunk_length * sizeof(double);
    device.require_memory(table + values, std::max(table, values));
    if (integrand.has(formula::Operation::loop) && runtime::cuts_loops_short(device.info()))
        throw InputError(fmt::format("\"{}\" cuts long loops short, and this formula has a loop; use another --device",
                                     device.info().name));
    if (sample_cost(model, method).loop_passes > runtime::max_loop_passes(device.info()))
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
    // A Sobol point is two loads, a Philox block ten rounds, and a VEGAS grid a gather on top of those.
    const std::size_t max_inlined = method == Method::sobol ? 49 : method == Method::plain ? 12 : 6;
    const bool calls = model.integrand().parameters.size() > max_inlined;
    const auto draw = [&](const formula::Parameter& parameter) {
        const char* const of_scalar = calls ? "call_draw(at, {})" : "draw(at, {})";
        return formula::Read{parameter.length != 0 ? "draw(at, {} + i)" : of_scalar,
                             {static_cast<std::int32_t>(model.dimension_of(parameter))}};
    };
    const std::string source = formula::library_source(doubles) + "#include \"montecarlo/integrate.cl\"\n" +
                               function_source(model.integrand(), "integrand", "sample at", draw);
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
        : model_(model), device_(device), lanes_(lanes_on(device)), kernel_(build(model, method, lanes_, device)),
          cost_(sample_cost(model, method)),
          pacer_(first_instructions * device.info().compute_units, std::uint64_t{1} << 56) {}

    [[nodiscard]] std::uint32_t parallel_chunks() const override {
        return std::min(max_chunks(),
                        device_.info().compute_units * (device_.info().type == runtime::DeviceType::cpu ? lanes_ : 64));
    }

    [[nodiscard]] std::uint32_t max_chunks() const override {
        const std::uint64_t wanted = max_table_bytes / sizeof(std::uint64_t) / std::max(4U, model_.dimensions());
        // A chunk may have all its values kept, which is more than its share of any table.
        const std::uint64_t fitting = room() < max_table_bytes ? room() / chunk_length / sizeof(double) : wanted;
        return static_cast<std::uint32_t>(std::clamp<std::uint64_t>(fitting, 1, wanted));
    }

    /// The early stages of a run have a few chunks for each replicate, so one launch takes many replicates.
    std::vector<BatchResult> run(std::span<const PointSource> replicates, const Batch& batch,
                                 bool keep_values) override {
        const std::size_t together = std::max(1U, max_chunks() / chunk_length);
        std::vector<BatchResult> all;
        for (std::size_t first = 0; first < replicates.size(); first += together)
            launch(replicates.subspan(first, std::min(together, replicates.size() - first)), batch, keep_values, all);
        return all;
    }

private:
    static constexpr std::uint64_t max_table_bytes = 32 << 20;
    /// For each compute unit in the first launch: some hundredths of a second.
    static constexpr std::uint64_t first_instructions = 1 << 25;

    /// For each of the four large buffers.
    [[nodiscard]] std::uint64_t room() const {
        return std::min(device_.info().max_buffer_bytes, device_.info().global_memory_bytes / 4);
    }

    /// Has `enqueue` run all `chunks` from one sample up to another, in paced launches, until they are `length` long.
    void in_slices(std::uint64_t chunks, std::uint32_t length,
                   const std::function<void(std::uint32_t, std::uint32_t)>& enqueue) {
        const std::uint64_t a_sample = std::max<std::uint64_t>(chunks, parallel_chunks()) * cost_.instructions;
        const std::uint64_t most = runtime::max_loop_passes(device_.info()) / cost_.loop_passes;
        for (std::uint32_t from = 0; from < length;) {
            const auto count = static_cast<std::uint32_t>(
                std::min({runtime::divide_up(pacer_.size(), a_sample), most, std::uint64_t{length - from}}));
            const runtime::ComputeClock clock(&device_);
            enqueue(from, from + count);
            device_.finish();
            pacer_.record(count * a_sample, clock.seconds());
            from += count;
        }
    }

    void launch(std::span<const PointSource> replicates, const Batch& batch, bool keep_values,
                std::vector<BatchResult>& all) {
        const std::uint32_t pitch = runtime::round_up(batch.chunks, lanes_);
        const std::size_t kept_each = keep_values ? std::size_t{batch.length} * batch.chunks : 0;
        const PointSource& common = replicates.front();
        auto sums = device_.buffer<Real>(replicates.size() * 5 * pitch);
        auto kept = device_.buffer<Real>(replicates.size() * kept_each);
        const auto steps = sobol_table(replicates, chunk_length, std::mem_fn(&ScrambledSobol::first_offsets));
        const auto starts = sobol_table(
            replicates, pitch, [&](const ScrambledSobol& sobol, std::uint32_t dimension, std::span<std::uint64_t> row) {
                sobol.spaced_points(dimension, batch.first_sample, chunk_length, row);
            });
        const auto edges = device_.buffer_of<Real>(std::vector<Real>(common.edges.begin(), common.edges.end()));
        const runtime::Grid grid{{pitch / lanes_, replicates.size()},
                                 {device_.shape() == runtime::Shape::cpu ? 1U : 64U}};
        in_slices(replicates.size() * batch.chunks, batch.length, [&](std::uint32_t from, std::uint32_t to) {
            kernel_(grid, sums, kept, steps, starts, edges,
                    IntegrateLaunch{.seed = common.seed,
                                    .first_sample = batch.first_sample,
                                    .chunks = batch.chunks,
                                    .pitch = pitch,
                                    .length = batch.length,
                                    .from = from,
                                    .to = to,
                                    .keep_values = keep_values ? 1U : 0U});
        });

        const auto rows = sums.map_for_reading();
        const auto values = kept.map_for_reading();
        for (std::size_t replicate = 0; replicate < replicates.size(); ++replicate) {
            const auto own_values = values.subspan(replicate * kept_each, kept_each);
            BatchResult& drawn = all.emplace_back(
                BatchResult{std::vector<ChunkSums>(batch.chunks), {own_values.begin(), own_values.end()}});
            for (std::uint32_t s = 0; s < batch.chunks; ++s) {
                const auto row = [&](std::size_t number) {
                    return static_cast<double>(rows[(5 * replicate + number) * pitch + s]);
                };
                drawn.chunks[s] = {row(0), row(1), row(2), row(3), row(4)};
            }
        }
    }

    /// A row of `length` numbers for each replicate and dimension. Nothing for Philox.
    template <class Fill>
    runtime::Buffer<std::uint64_t> sobol_table(std::span<const PointSource> replicates, std::size_t length, Fill fill) {
        const std::uint32_t dimensions = replicates.front().sobol ? model_.dimensions() : 0;
        std::vector<std::uint64_t> table(replicates.size() * dimensions * length);
        for (std::size_t row = 0; row < replicates.size() * dimensions; ++row) {
            if (const auto& sobol = replicates[row / dimensions].sobol)
                fill(*sobol, static_cast<std::uint32_t>(row % dimensions),
                     std::span(table).subspan(row * length, length));
        }
        return device_.buffer_of<std::uint64_t>(table);
    }

    const Model& model_;
    Device& device_;
    unsigned lanes_;
    runtime::Kernel kernel_;
    SampleCost cost_;
    runtime::Pacer pacer_;  ///< of instructions
};

}  // namespace

std::unique_ptr<Sampler> make_device_sampler(const Model& model, Method method, Device& device) {
    if (model.real() == formula::Type::f32) return std::make_unique<DeviceSampler<float>>(model, method, device);
    return std::make_unique<DeviceSampler<double>>(model, method, device);
}

}  // namespace lockstep::montecarlo
