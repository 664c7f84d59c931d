#include "formula/opencl.hpp"
#include "io/error.hpp"
#include "montecarlo/device_fold.hpp"
#include "montecarlo/device_values.hpp"
#include "montecarlo/normal.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/device.hpp"
#include "runtime/pacer.hpp"
#include "runtime/quirks.hpp"

#include <algorithm>
#include <functional>

namespace lockstep::montecarlo {
namespace {

using runtime::Device;

using uint = std::uint32_t;  // as in OpenCL C
using ulong = std::uint64_t;
#include "../../kernels/montecarlo/integrate_launch.cl"

void check_device(const Model& model, Method method, const Device& device) {
    const formula::Formula& integrand = model.integrand();
    // The least launch is one chunk of one replicate: Sobol's table, or VEGAS's smaller grid, and the chunk's values.
    const std::uint64_t row = method == Method::sobol ? chunk_length : method == Method::vegas ? vegas_bins + 1 : 0;
    const std::uint64_t table = model.dimensions() * row * sizeof(double), values = chunk_length * sizeof(double);
    device.require_memory(table + values, std::max(table, values));
    if (integrand.has(formula::Operation::loop) && runtime::cuts_loops_short(device.info()))
        throw input_error("\"{}\" cuts long loops short, and this formula has a loop; use another [:device:]",
                          device.info().name);
    if (sample_cost(model).loop_passes > runtime::max_loop_passes(device.info()))
        throw input_error(
            "\"{}\" cuts long loops short, and this formula has too many dimensions for it; use another [:device:]",
            device.info().name);
}

/// A sample reads one entry of each dimension's row. Rows of a power of two would all compete for a few cache sets.
std::uint32_t step_pitch(const Model& model) {
    return model.stride() + (model.dimensions() > 8 ? 8 : 0);
}

constexpr unsigned wide_lanes = 32;

/// A sample is one long chain of dependent operations. Vectors of two registers let two chains overlap, and wide ones
/// four. A long formula has chains enough of its own, and would be slow to build.
unsigned fastest_lanes(const Device& device, const Model& model, const SampleCost& cost) {
    if (runtime::compiles_vectors_slowly(device.info())) return 1;
    const unsigned lanes = device.lanes(sizeof(float));
    if (lanes < 8 || !runtime::has_wide_vectors(device.info())) return lanes;
    // With short chunks there are enough to fill wide vectors, which then save a third of the time with AVX2 too.
    if (model.stride() < chunk_length) return cost.code <= 800 ? wide_lanes : lanes;
    if (lanes == 16) return cost.instructions <= 400 ? wide_lanes : lanes;
    return cost.code > 800 ? lanes : 4 * device.lanes(bytes_of(model.real()));
}

/// A work-item holds its bridges on its stack.
unsigned lanes_on(const Device& device, const Model& model, const SampleCost& cost) {
    constexpr std::size_t most_bridge_bytes = 640 << 10;
    unsigned lanes = fastest_lanes(device, model, cost);
    while (lanes * model.inputs().splits().size() * bytes_of(model.real()) > most_bridge_bytes) lanes /= 2;
    return lanes;
}

std::string vector_support(unsigned lanes, bool doubles, const Device& device) {
    if (lanes == wide_lanes) return "#include \"common/wide_vector.cl\"\n";
    const bool has_four = doubles && lanes == 4 * device.lanes(sizeof(double));
    return has_four ? "#include \"common/four_chains.cl\"\n" : "";
}

formula::Read read_of(const Inputs& inputs, const formula::Parameter& parameter, bool calls) {
    const Inputs::Source source = inputs.source_of(parameter);
    const auto first = static_cast<std::int32_t>(source.first);
    const std::string place = parameter.length != 0 ? "{} + i" : "{}";
    switch (source.kind) {
    case Inputs::Source::Kind::bridge: return {"at.increments[" + place + "]", {first}};
    case Inputs::Source::Kind::settings:
        return {"SPLAT(REAL, at.settings[" + place + "])", {first}, "look_up(at.settings + {}, {}, {})"};
    case Inputs::Source::Kind::table:
        return {"SPLAT(REAL, at.table[" + place + "])",
                {first + static_cast<std::int32_t>(inputs.data_offset())},
                "look_up(at.table + {}, {}, {})"};
    default:
        return {(calls && parameter.length == 0 ? "call_draw(at, mixed(at, " : "draw(at, mixed(at, ") + place + "))",
                {first}};
    }
}

std::string normal_functions(formula::Type real) {
    const auto& [quantile, radius, cosine, sine] = normal_formulas(real);
    return function_source(quantile, "normal_quantile") + function_source(radius, "normal_radius") +
           function_source(cosine, "normal_cosine") + function_source(sine, "normal_sine");
}

runtime::Kernel build(const Model& model, Method method, unsigned lanes, Device& device) {
    check_device(model, method, device);
    const bool doubles = model.integrand().uses(formula::Type::f64);
    const std::size_t splits = model.inputs().splits().size();
    // A Sobol point is two loads, a Philox block ten rounds, and a VEGAS grid a gather on top of those.
    const std::size_t max_inlined = method == Method::sobol ? 49 : method == Method::plain ? 12 : 6;
    const bool calls = model.integrand().parameters.size() > max_inlined;
    const auto read = [&](const formula::Parameter& parameter) { return read_of(model.inputs(), parameter, calls); };
    const std::string source = vector_support(lanes, doubles, device) + formula::library_source(doubles) +
                               "#include \"montecarlo/integrate.cl\"\n" +
                               function_source(model.integrand(), "integrand", "sample at", read) +
                               (splits != 0 ? normal_functions(model.real()) : "");
    return device.kernel({"montecarlo/formula", source}, "integrate",
                         {{"REAL", std::string(formula::opencl_type(model.real()))},
                          {"DOUBLE", model.real() == formula::Type::f64},
                          {"HAS_DOUBLE", doubles},
                          {"LANES", lanes},
                          {"DIMENSIONS", model.dimensions()},
                          {"CHUNK", model.stride()},
                          {"STEP_PITCH", step_pitch(model)},
                          {"BRIDGED", splits},
                          {"COARSE", model.inputs().coarse_splits()},
                          {"TIMED", model.is_timed()},
                          {"GROUPS", model.groups()},
                          {"SOBOL", method == Method::sobol},
                          {"BINS", method == Method::vegas ? vegas_bins : 0}});
}

template <class Real>
class DeviceSampler final : public Sampler {
public:
    DeviceSampler(const Model& model, Method method, Device& device)
        : model_(model), device_(device), cost_(sample_cost(model)), lanes_(lanes_on(device, model, cost_)),
          kernel_(build(model, method, lanes_, device)), table_(on_device(model.inputs().table())),
          pacer_(first_instructions(), std::uint64_t{1} << 56) {}

    [[nodiscard]] std::uint32_t parallel_chunks() const override {
        return std::min(max_chunks(),
                        device_.info().compute_units * (device_.info().type == runtime::DeviceType::cpu ? lanes_ : 64));
    }

    [[nodiscard]] std::uint32_t max_chunks() const override {
        const std::uint64_t wanted =
            max_table_bytes / sizeof(std::uint64_t) / std::max({4U, model_.dimensions(), 4 * model_.columns()});
        // A chunk may have all its values kept, which is more than its share of any table.
        const std::uint64_t fitting = room() < max_table_bytes ? room() / chunk_length / sizeof(double) : wanted;
        return static_cast<std::uint32_t>(std::clamp<std::uint64_t>(fitting, 1, wanted));
    }

    /// The early stages of a run have a few chunks for each replicate, so one launch takes many replicates.
    std::vector<BatchResult> run(std::span<const PointSource> replicates, const Batch& batch, Keep keep) override {
        std::vector<BatchResult> all;
        for (std::size_t first = 0; first < replicates.size(); first += most_together()) {
            const auto some = replicates.subspan(first, std::min(most_together(), replicates.size() - first));
            collect(launch(some, batch, keep.values), batch, keep, all);
        }
        return all;
    }

    std::optional<EarlySamples> draw_early(std::span<const PointSource> replicates, std::uint32_t chunks,
                                           bool copy_values) {
        const std::uint64_t all_chunks = replicates.size() * chunks;
        if (replicates.size() > most_together() || 2 * all_chunks > max_chunks() ||
            all_chunks * chunk_length * cost_.instructions > 4 * first_instructions())
            return std::nullopt;
        const Batch batch{0, chunks};
        const auto drawn = std::make_shared<const Drawn>(launch(replicates, batch, true));
        EarlySamples early{.values = [&device = device_, drawn, chunks](std::uint32_t each) {
            return device_values(device, drawn->values, each, chunks * chunk_length);
        }};
        fetch(*drawn, batch, {true, copy_values}, early.replicates);
        return early;
    }

private:
    static constexpr std::uint64_t max_table_bytes = 32 << 20;

    /// Work-items share a chunk in a warp's worth.
    static constexpr std::uint32_t sharing_bits = 5;

    /// The results of a launch, on the device.
    struct Drawn {
        std::size_t columns;  ///< of all replicates
        runtime::Buffer<Real> sums, values;
    };

    /// For the first launch: some hundredths of a second.
    [[nodiscard]] std::uint64_t first_instructions() const {
        const runtime::DeviceInfo& info = device_.info();
        return (std::uint64_t{1} << 25) * info.compute_units /
               info.slowdown(model_.integrand().uses(formula::Type::f32), model_.integrand().uses(formula::Type::f64));
    }

    [[nodiscard]] std::size_t most_together() const { return std::max(1U, max_chunks() / model_.stride()); }

    /// Whole vectors; an odd number of them where `step_pitch` pads its rows.
    [[nodiscard]] std::uint32_t pitch_of(const Batch& batch) const {
        const bool pads = lanes_ > 1 && step_pitch(model_) != model_.stride();
        return (runtime::divide_up(batch.chunks, lanes_) | (pads ? 1 : 0)) * lanes_;
    }

    runtime::Buffer<Real> on_device(const std::vector<double>& numbers) {
        return device_.buffer_of<Real>(std::vector<Real>(numbers.begin(), numbers.end()));
    }

    /// For each of the four large buffers.
    [[nodiscard]] std::uint64_t room() const {
        return std::min(device_.info().max_buffer_bytes, device_.info().global_memory_bytes / 4);
    }

    /// Waits for the launches so far. If a sample has run out of passes, it allows more, and they must be repeated.
    bool has_halted() {
        std::uint32_t halted = 0;
        halt_.read({&halted, 1});
        if (halted == 0) return false;
        halt_.clear();
        most_passes_ *= 2;
        return true;
    }

    /// Has `enqueue` run all `chunks` from one sample up to another, in paced launches, until they are `length` long.
    void in_slices(std::uint64_t chunks, std::uint32_t length,
                   const std::function<void(std::uint32_t, std::uint32_t)>& enqueue) {
        const std::uint64_t a_sample = std::max<std::uint64_t>(chunks, parallel_chunks()) * cost_.instructions;
        const std::uint64_t most = runtime::max_loop_passes(device_.info()) / cost_.loop_passes;
        std::optional<runtime::Stopwatch> waited;  // from after the first launch, at which a driver may compile
        for (std::uint32_t from = 0; from < length;) {
            if (waited) model_.check_patience(waited->seconds());
            const auto count = static_cast<std::uint32_t>(
                std::min({runtime::divide_up(pacer_.size(), a_sample), most, std::uint64_t{length - from}}));
            const runtime::ComputeClock clock(&device_);
            enqueue(from, from + count);
            from += count;
            if (model_.is_timed()) {
                const bool halted = has_halted();
                if (!waited) waited.emplace();
                if (halted) {
                    from = 0;
                    continue;
                }
            }
            // A single launch that is within the pace need not be timed, and the next commands follow at once.
            if (count == length && count * a_sample <= pacer_.size()) return;
            device_.finish();
            pacer_.record(count * a_sample, clock.seconds());
        }
    }

    Drawn launch(std::span<const PointSource> replicates, const Batch& batch, bool keep_values) {
        const std::uint32_t pitch = pitch_of(batch);
        const std::uint64_t chunks = replicates.size() * batch.chunks;
        const bool shares = device_.shape() == runtime::Shape::gpu && chunks <= parallel_chunks() &&
                            model_.columns() == 1 && chunks * batch.length * sizeof(Real) <= room();
        const PointSource& common = replicates.front();
        const std::size_t columns = replicates.size() * model_.columns();
        Drawn drawn{columns, device_.buffer<Real>(columns * 5 * pitch),
                    device_.buffer<Real>(keep_values || shares ? chunks * batch.length : 0)};
        const auto directions = sobol_directions(replicates);
        const auto steps = sobol_table(directions, 0, 1, step_pitch(model_), false);
        const auto starts = sobol_table(directions, batch.first_sample, batch.stride, pitch, true);
        const auto edges = on_device(common.edges);
        const auto settings = on_device(reads_settings_ ? common.settings : std::vector<double>());
        const std::uint32_t sharing = shares ? sharing_bits : 0;
        const runtime::Grid grid{{pitch / lanes_ << sharing, replicates.size()},
                                 {device_.shape() == runtime::Shape::cpu ? 1U : 64U}};
        in_slices(chunks, batch.length, [&](std::uint32_t from, std::uint32_t to) {
            kernel_(grid, drawn.sums, drawn.values, steps, starts, edges, settings, table_, halt_,
                    IntegrateLaunch{.seed = common.seed,
                                    .first_sample = batch.first_sample,
                                    .most_passes = most_passes_,
                                    .chunks = batch.chunks,
                                    .pitch = pitch,
                                    .length = batch.length,
                                    .from = from,
                                    .to = to,
                                    .keep_values = keep_values || shares ? 1U : 0U,
                                    .sharing_bits = sharing});
        });
        if (shares) fold(drawn, batch).sum_values(drawn.sums.memory(), drawn.values.memory());
        return drawn;
    }

    [[nodiscard]] DeviceFold fold(const Drawn& drawn, const Batch& batch) const {
        return {device_, model_.real(), batch, drawn.columns};
    }

    /// A GPU folds the chunks itself, if they are more than a few.
    void collect(const Drawn& drawn, const Batch& batch, Keep keep, std::vector<BatchResult>& all) const {
        const bool folds = device_.shape() == runtime::Shape::gpu && batch.chunks > 4;
        auto folded = folds ? fold(drawn, batch).subtrees(drawn.sums.memory()) : std::nullopt;
        fetch(drawn, batch, {keep.chunks || !folded, keep.values}, all);
        for (std::size_t i = 0; BatchResult & result : std::span(all).last(drawn.columns)) {
            if (folded)
                result.subtrees = std::move((*folded)[i++]);
            else
                result.fold(batch, keep.chunks);
        }
    }

    /// Appends a result without subtrees for each column.
    void fetch(const Drawn& drawn, const Batch& batch, Keep keep, std::vector<BatchResult>& all) const {
        const std::size_t pitch = pitch_of(batch);
        const std::size_t values_each = keep.values ? std::size_t{batch.length} * batch.chunks : 0;
        const auto rows = drawn.sums.map_for_reading(keep.chunks ? drawn.sums.size() : 0);
        const auto values = drawn.values.map_for_reading(drawn.columns * values_each);
        for (std::size_t column = 0; column < drawn.columns; ++column) {
            const auto own_values = values.subspan(column * values_each, values_each);
            BatchResult& result = all.emplace_back(BatchResult{.values = {own_values.begin(), own_values.end()}});
            for (std::uint32_t chunk = 0; keep.chunks && chunk < batch.chunks; ++chunk) {
                const auto row = [&](std::size_t number) {
                    return static_cast<double>(rows[(5 * column + number) * pitch + chunk]);
                };
                result.chunks.push_back({row(0), row(1), row(2), row(3), row(4)});
            }
        }
    }

    /// A row for each replicate and dimension. Nothing for Philox.
    runtime::Buffer<std::uint64_t> sobol_directions(std::span<const PointSource> replicates) {
        std::vector<std::uint64_t> table;
        for (const PointSource& points : replicates) {
            for (std::uint32_t i = 0; points.sobol && i < model_.dimensions(); ++i) points.sobol->append_to(table, i);
        }
        return device_.buffer_of<std::uint64_t>(table);
    }

    /// For each such row, `length` points or offsets, whose indices are `stride` apart.
    runtime::Buffer<std::uint64_t> sobol_table(const runtime::Buffer<std::uint64_t>& directions, std::uint64_t first,
                                               std::uint32_t stride, std::uint32_t length, bool points) {
        const auto rows = static_cast<std::uint32_t>(directions.size() / (ScrambledSobol::index_bits + 1));
        auto table = device_.buffer<std::uint64_t>(std::size_t{rows} * length);
        if (rows == 0) return table;
        const std::uint32_t run = device_.shape() == runtime::Shape::cpu ? 64 : 4;
        const runtime::Kernel fill =
            device_.kernel("montecarlo/sobol.cl", "sobol_table", {{"BITS", ScrambledSobol::index_bits}, {"RUN", run}});
        fill({{std::size_t{rows} * runtime::divide_up(length, run)}, {64}}, table, directions, first, stride, length,
             rows, points ? 1U : 0U);
        return table;
    }

    const Model& model_;
    Device& device_;
    SampleCost cost_;
    unsigned lanes_;
    runtime::Kernel kernel_;
    runtime::Buffer<Real> table_;
    runtime::Pacer pacer_;  ///< of instructions
    runtime::Buffer<std::uint32_t> halt_ =
        device_.buffer_of<std::uint32_t>(std::vector<std::uint32_t>(model_.is_timed() ? 1 : 0));
    std::uint64_t most_passes_ = 1 << 16;  ///< of one sample's loops, in a timed model
    bool reads_settings_ = model_.groups() != 0 || model_.inputs().case_of(0).settings.size() > 2;
};

}  // namespace

std::unique_ptr<Sampler> make_device_sampler(const Model& model, Method method, Device& device) {
    if (model.real() == formula::Type::f32) return std::make_unique<DeviceSampler<float>>(model, method, device);
    return std::make_unique<DeviceSampler<double>>(model, method, device);
}

std::optional<EarlySamples> draw_early_samples(const Model& model, Device& device,
                                               std::span<const PointSource> replicates, std::uint32_t chunks,
                                               bool copy_values) {
    if (device.shape() != runtime::Shape::gpu || model.stride() != chunk_length) return std::nullopt;
    const Method method = model.definition().method;
    if (model.real() == formula::Type::f32)
        return DeviceSampler<float>(model, method, device).draw_early(replicates, chunks, copy_values);
    return DeviceSampler<double>(model, method, device).draw_early(replicates, chunks, copy_values);
}

}  // namespace lockstep::montecarlo
