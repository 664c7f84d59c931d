#include "montecarlo/accumulator.hpp"

#include "io/error.hpp"
#include "montecarlo/normal.hpp"
#include "runtime/arithmetic.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace lockstep::montecarlo {
namespace {

/// Operations of the formula that the reference evaluates in about two seconds.
constexpr std::uint64_t max_verified_operations = 100'000'000;

/// The host is as quick with fewer values than this.
constexpr std::uint64_t least_early_samples = 1U << 16;

Batch chunk_of(const Batch& batch, std::uint64_t number) {
    return {batch.first_sample + number * batch.stride, 1, batch.length, batch.stride};
}

/// That the reference evaluates for a sample, roughly. A loop is taken to make a pass for each dimension.
std::uint64_t reference_operations(const Model& model) {
    const formula::Formula& integrand = model.integrand();
    const std::uint64_t dimensions = model.inputs().dimensions();
    const std::uint64_t passes = integrand.has(formula::Operation::loop) ? std::max<std::uint64_t>(dimensions, 16) : 1;
    std::uint64_t operations =
        dimensions + model.inputs().splits().size() * normal_formulas(model.real()).quantile.nodes.size();
    for (const formula::Node& node : integrand.nodes) {
        const bool calls = node.operation == formula::Operation::call;
        operations += (node.length != 0 ? model.computed_length(node) : passes) *
                      (calls ? integrand.functions[node.value.bits].nodes.size() : 1);
    }
    return operations * (model.groups() != 0 ? 2 + model.groups() : 1);
}

}  // namespace

Accumulator::Accumulator(const Model& model, const runtime::Execution& execution, JobRecord& record)
    : model_(model), execution_(execution), record_(record), verifier_(record.verifier), replicates_(model),
      reference_(make_reference_sampler(model)) {}

std::span<PointSource> Accumulator::start(const Case& chosen, std::size_t replicates) {
    early_.reset();
    return replicates_.get(0, replicates, {}, chosen.settings);
}

void Accumulator::expect(std::span<const PointSource> replicates, std::uint64_t each) {
    if (execution_.target.has_pool() || execution_.target.is_reference() ||
        each * replicates.size() < least_early_samples)
        return;
    const auto chunks = static_cast<std::uint32_t>(runtime::divide_up<std::uint64_t>(each, chunk_length));
    early_ = draw_early_samples(model_, execution_.target.device(), replicates, chunks, verifier_.active());
}

bool Accumulator::accumulate(std::span<const PointSource> replicates, std::uint64_t first, std::uint64_t end,
                             std::span<MomentTree> trees, const Uses& uses,
                             const std::function<bool(std::uint64_t)>& should_continue) {
    const std::uint32_t stride = model_.stride();
    const std::uint64_t goal = record_.samples + (end - first) * replicates.size();
    const auto goes_on = [&](std::uint64_t samples) { return should_continue(samples) || record_.samples == goal; };
    const Keep keep{.chunks = verifier_.active(),
                    .values = uses.observer || (uses.kept != nullptr && (!early_ || verifier_.active()))};
    const auto run = [&](std::uint64_t from, std::uint64_t chunks, std::uint32_t length) {
        if (early_ && length == stride && from / stride + chunks <= early_->replicates.front().chunks.size()) {
            add_early(replicates, {from, static_cast<std::uint32_t>(chunks)}, trees, uses.kept);
            return goes_on(replicates.size() * chunks * length);
        }
        const PointSource& common = replicates.front();
        return draw(replicates, {common.edges, common.settings, from, chunks, length, stride, keep}, trees, uses,
                    goes_on);
    };
    const auto rest = static_cast<std::uint32_t>((end - first) % stride);
    if (uses.kept != nullptr && early_) early_values_ = static_cast<std::uint32_t>(end);
    const std::uint64_t piece = uses.observer ? std::bit_floor(max_values / replicates.size()) : end - first;
    for (std::uint64_t from = first; from < end - rest; from += piece) {
        if (!run(from, std::min(piece, end - rest - from) / stride, stride)) return false;
    }
    return rest == 0 || run(end - rest, 1, rest);
}

bool Accumulator::draw(std::span<const PointSource> replicates, const SamplingTask::Arguments& arguments,
                       std::span<MomentTree> trees, const Uses& uses,
                       const std::function<bool(std::uint64_t)>& should_continue) {
    const std::size_t columns = model_.columns();
    const auto take = [&](runtime::Range range, const SamplingTask::Result& result) {
        std::span rest(result);
        for (const auto& [replicate, batch] : arguments.parts_of(range)) {
            add(replicates[replicate], batch, rest.first(columns),
                trees.empty() ? trees : trees.subspan(replicate * columns, columns));
            const std::vector<double>& values = rest.front().values;
            if (uses.kept != nullptr) uses.kept->insert(uses.kept->end(), values.begin(), values.end());
            if (uses.observer) uses.observer(replicate, batch.first_sample, values);
            rest = rest.subspan(columns);
        }
        return should_continue(range.count * arguments.length);
    };
    if (!scheduler_) scheduler_.emplace(execution_, model_.definition());
    const bool whole =
        scheduler_->for_each_range(arguments, {0, arguments.chunks * replicates.size()}, arguments.length, {}, take);
    if (!whole) scheduler_.reset();
    return whole;
}

void Accumulator::add_early(std::span<const PointSource> replicates, const Batch& batch, std::span<MomentTree> trees,
                            std::vector<double>* values) {
    for (std::size_t i = 0; const BatchResult& all : early_.value().replicates) {
        const auto chunks = std::span(all.chunks).subspan(batch.first_sample / chunk_length, batch.chunks);
        BatchResult part{subtrees_of(batch, chunks), {chunks.begin(), chunks.end()}};
        if (values != nullptr && !all.values.empty()) {
            const auto own =
                std::span(all.values).subspan(batch.first_sample, std::size_t{batch.chunks} * chunk_length);
            part.values.assign(own.begin(), own.end());
            values->insert(values->end(), own.begin(), own.end());
        }
        add(replicates[i], batch, {&part, 1}, trees.subspan(i, 1));
        ++i;
    }
}

Distribution Accumulator::distribution(std::vector<double> values, const std::vector<double>& probabilities) {
    const auto on_host = [&] { return distribution_of(*host_values(std::move(values)), probabilities); };
    if (!early_) return on_host();
    Distribution found = distribution_of(*early_->values(early_values_), probabilities);
    if (values.size() != found.samples) return found;  // it is not verified, or was cut short
    verifier_.check(0, [&] {
        const Distribution expected = on_host();
        return found.quantiles == expected.quantiles && found.histogram == expected.histogram
                   ? ""
                   : "the quantiles or the histogram differ from the reference's";
    });
    return found;
}

void Accumulator::add(const PointSource& points, const Batch& batch, std::span<const BatchResult> columns,
                      std::span<MomentTree> trees) {
    for (std::size_t column = 0; column < columns.size(); ++column) {
        const BatchResult& sums = columns[column];
        for (std::size_t i = 0; i < sums.chunks.size(); ++i) {
            if (!std::isfinite(sums.chunks[i].squares)) explain_non_finite(points, chunk_of(batch, i), column);
        }
        if (trees.empty()) continue;
        for (const auto& [moments, chunks] : sums.subtrees) trees[column].add(moments, chunks);
    }
    if (verifier_.active()) verify(points, batch, columns);
    record_.samples += std::uint64_t{batch.chunks} * batch.length;
}

void Accumulator::explain_non_finite(const PointSource& points, const Batch& chunk, std::size_t column) const {
    const BatchResult drawn = reference_->run({&points, 1}, chunk, {true, true})[column];
    const std::vector<double>& values = drawn.values;
    if (std::isfinite(drawn.chunks.front().squares))
        throw system_failure(
            "the device gives a value that is not finite where the reference does not; run `lockstep selftest`");
    if (model_.groups() != 0)
        throw input_error("the formula is not finite, or is too large, at a point that only the budget has drawn; "
                          "narrow the variables, or guard it with ?:");
    const auto bad = std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
    const auto worst =
        bad != values.end() ? bad : std::ranges::max_element(values, {}, [](double value) { return std::abs(value); });
    const std::vector<double> point = point_at(model_, points, chunk.first_sample + (worst - values.begin()));
    for (const formula::Formula& guard : model_.integrand().guard) {
        Model::Evaluator is_lost(model_, guard);
        is_lost.set(points.settings);
        if (is_lost(point) != 0) throw InputError(std::string(formula::lost_integer));
    }
    throw make_error<InputError>(bad == values.end() ? ErrorKind::input
                                 : std::isnan(*bad)  ? ErrorKind::nan
                                                     : ErrorKind::infinite,
                                 "the formula is {} at {}; {}", std::isnan(*worst) ? "NaN" : fmt::format("{}", *worst),
                                 model_.dimensions() == 0 ? "every point" : model_.describe(point, points.settings),
                                 bad != values.end() ? "narrow the variables, or guard it with ?:"
                                                     : "its square overflows, so scale it down");
}

/// Every chunk until the reference has done its share, and after that the last of each launch.
void Accumulator::verify(const PointSource& points, const Batch& batch, std::span<const BatchResult> columns) {
    const std::span values(columns.front().values);
    verifier_.check(0, [&] {
        return std::ranges::all_of(
                   columns,
                   [&](const BatchResult& drawn) { return drawn.subtrees == subtrees_of(batch, drawn.chunks); })
                   ? ""
                   : fmt::format("the moments from sample {} on are not those of their chunks", batch.first_sample);
    });
    const std::uint64_t operations = reference_operations(model_);
    for (std::uint32_t i = 0; i < batch.chunks; ++i) {
        if (verifier_.checked() * operations > max_verified_operations) i = batch.chunks - 1;
        verifier_.check(batch.length, [&]() -> std::string {
            const Batch chunk = chunk_of(batch, i);
            const std::vector<BatchResult> expected = reference_->run({&points, 1}, chunk, {true, true});
            const auto same = [&](const BatchResult& one, const BatchResult& all) {
                return one.chunks.front() == all.chunks[i];
            };
            if (std::ranges::equal(expected, columns, same) &&
                (values.empty() ||
                 std::ranges::equal(expected.front().values, values.subspan(i * batch.length, batch.length))))
                return "";
            return fmt::format("the {} samples from number {} on differ from the reference's", batch.length,
                               chunk.first_sample);
        });
    }
}

}  // namespace lockstep::montecarlo
