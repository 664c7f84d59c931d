#include "montecarlo/accumulator.hpp"

#include "lockstep/error.hpp"
#include "runtime/arithmetic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lockstep::montecarlo {
namespace {

/// Operations of the formula that the reference evaluates in about two seconds.
constexpr std::uint64_t max_verified_operations = 100'000'000;

/// The host is as quick with fewer values than this.
constexpr std::uint64_t least_early_samples = 1U << 16;

Batch chunk_of(const Batch& batch, std::uint64_t number) {
    return {batch.first_sample + number * chunk_length, 1, batch.length};
}

}  // namespace

Accumulator::Accumulator(const Request& request, const Model& model, const runtime::Execution& execution)
    : model_(model), method_(request.method), lone_device_(execution.pool == nullptr ? execution.device : nullptr),
      clock_(execution), verifier_(execution, clock_, "sample"), reference_(make_reference_sampler(model)),
      scheduler_(execution, request) {}

void Accumulator::expect(std::span<const PointSource> replicates, std::uint64_t each) {
    if (lone_device_ == nullptr || each * replicates.size() < least_early_samples) return;
    const auto chunks = static_cast<std::uint32_t>(runtime::divide_up<std::uint64_t>(each, chunk_length));
    early_ = draw_early_samples(model_, method_, *lone_device_, replicates, chunks, verifier_.active());
}

bool Accumulator::accumulate(std::span<const PointSource> replicates, std::uint64_t first, std::uint64_t end,
                             std::span<MomentTree> trees, std::vector<double>* values,
                             const std::function<bool(std::uint64_t)>& should_continue) {
    const std::uint64_t goal = samples_ + (end - first) * replicates.size();
    const auto run = [&](std::uint64_t from, std::uint64_t chunks, std::uint32_t length) {
        if (early_ && length == chunk_length &&
            from / chunk_length + chunks <= early_->replicates.front().chunks.size()) {
            add_early(replicates, {from, static_cast<std::uint32_t>(chunks)}, trees, values);
            return should_continue(replicates.size() * chunks * length) || samples_ == goal;
        }
        const SamplingTask::Arguments arguments{
            replicates.front().edges,
            from,
            chunks,
            length,
            {.chunks = verifier_.active(), .values = values != nullptr && (!early_ || verifier_.active())}};
        const auto take = [&](runtime::Range range, const SamplingTask::Result& result) {
            auto sums = result.begin();
            for (const auto& [replicate, batch] : arguments.parts_of(range)) {
                if (values != nullptr) values->insert(values->end(), sums->values.begin(), sums->values.end());
                add(replicates[replicate], batch, *sums++, trees[replicate]);
            }
            return should_continue(range.count * length) || samples_ == goal;
        };
        return scheduler_.for_each_range(arguments, {0, chunks * replicates.size()}, length, {}, take);
    };
    const auto rest = static_cast<std::uint32_t>((end - first) % chunk_length);
    if (values != nullptr && early_) early_values_ = static_cast<std::uint32_t>(end);
    return run(first, (end - first) / chunk_length, chunk_length) && (rest == 0 || run(end - rest, 1, rest));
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
        add(replicates[i], batch, part, trees[i]);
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

void Accumulator::add(const PointSource& points, const Batch& batch, const BatchResult& sums, MomentTree& tree) {
    for (std::size_t i = 0; i < sums.chunks.size(); ++i) {
        if (!std::isfinite(sums.chunks[i].squares)) explain_non_finite(points, chunk_of(batch, i));
    }
    for (const auto& [moments, chunks] : sums.subtrees) tree.add(moments, chunks);
    if (verifier_.active()) verify(points, batch, sums);
    samples_ += std::uint64_t{batch.chunks} * batch.length;
}

void Accumulator::explain_non_finite(const PointSource& points, const Batch& chunk) const {
    const BatchResult drawn = reference_->run({&points, 1}, chunk, {true, true}).front();
    const std::vector<double>& values = drawn.values;
    if (std::isfinite(drawn.chunks.front().squares))
        throw SystemError(
            "the device gives a value that is not finite where the reference does not; run `lockstep selftest`");
    const auto bad = std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
    const auto worst =
        bad != values.end() ? bad : std::ranges::max_element(values, {}, [](double value) { return std::abs(value); });
    throw InputError(fmt::format(
        "the formula is {} at {}; {}", std::isnan(*worst) ? "NaN" : fmt::format("{}", *worst),
        model_.dimensions() == 0
            ? "every point"
            : model_.describe(point_at(model_, points, chunk.first_sample + (worst - values.begin()))),
        bad != values.end() ? "narrow the variables, or guard it with ?:" : "its square overflows, so scale it down"));
}

/// Every chunk until the budget is spent, and after that the last of each launch.
void Accumulator::verify(const PointSource& points, const Batch& batch, const BatchResult& drawn) {
    const std::span chunks(drawn.chunks);
    const std::span values(drawn.values);
    verifier_.check(0, [&] {
        return drawn.subtrees == subtrees_of(batch, chunks)
                   ? ""
                   : fmt::format("the moments from sample {} on are not those of their chunks", batch.first_sample);
    });
    std::uint64_t operations = model_.dimensions();
    const formula::Formula& integrand = model_.integrand();
    for (const formula::Node& node : integrand.nodes) {
        const bool calls = node.operation == formula::Operation::call;
        operations += std::max(1U, node.length) * (calls ? integrand.functions[node.value.bits].nodes.size() : 1);
    }
    for (std::uint32_t i = 0; i < batch.chunks; ++i) {
        if (verifier_.checked() * operations > max_verified_operations) i = batch.chunks - 1;
        verifier_.check(batch.length, [&]() -> std::string {
            const Batch chunk = chunk_of(batch, i);
            const BatchResult expected = reference_->run({&points, 1}, chunk, {true, true}).front();
            if (expected.chunks.front() == chunks[i] &&
                (values.empty() || std::ranges::equal(expected.values, values.subspan(i * batch.length, batch.length))))
                return "";
            return fmt::format("the {} samples from number {} on differ from the reference's", batch.length,
                               chunk.first_sample);
        });
    }
}

runtime::Report Accumulator::report() const {
    return {clock_.seconds(), verifier_.result(samples_)};
}

}  // namespace lockstep::montecarlo
