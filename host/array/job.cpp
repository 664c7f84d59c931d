#include "array/job.hpp"

#include "array/device_array.hpp"
#include "io/error.hpp"
#include "runtime/quirks.hpp"
#include "runtime/verifier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace lockstep::array {
namespace {

/// Compares a result with the reference's values as it passes on to another sink.
class CheckingSink final : public Sink {
public:
    CheckingSink(const Job& job, Sink& next, runtime::Verifier& verifier, Coverage coverage,
                 const runtime::Progress& progress)
        : layout_(job.result), next_(next), verifier_(verifier) {
        verifier.off_the_clock([&] {
            job.reference(
                coverage, [&](std::uint64_t index, Value value) { expected_.emplace_back(index, value); }, progress);
            std::ranges::sort(expected_, {}, &Expected::first);
        });
    }

    void begin(const Layout& layout) override { next_.begin(layout); }
    [[nodiscard]] std::span<std::byte> room() const override { return next_.room(); }

    /// Elements that are compared pass through the host, where they may lag behind the kernels.
    [[nodiscard]] std::optional<DeviceRoom> room_on_device() const override {
        return expected_.empty() ? next_.room_on_device() : std::nullopt;
    }
    [[nodiscard]] bool feeds_next_job() const override { return next_.feeds_next_job(); }

    void write(std::span<const std::byte> elements) override {
        const std::uint64_t first = std::exchange(written_, written_ + elements.size() / bytes_of(layout_.type));
        const auto from = [&](std::uint64_t index) {
            return std::ranges::lower_bound(expected_, index, {}, &Expected::first);
        };
        const std::span<const Expected> due(from(first), from(written_));
        verifier_.check(due.size(), [&] { return difference(due, elements, first); });
        next_.write(elements);
    }

    bool write_on_device(const DeviceArray& elements) override {
        if (!expected_.empty() || !next_.write_on_device(elements)) return false;
        written_ += elements.layout().count();
        return true;
    }

    void finish() {
        verifier_.check(0, [&] { return written_ == layout_.count() ? "" : "the result has the wrong length"; });
    }

private:
    using Expected = std::pair<std::uint64_t, Value>;

    [[nodiscard]] std::string difference(std::span<const Expected> due, std::span<const std::byte> elements,
                                         std::uint64_t first) const {
        const std::size_t bytes = bytes_of(layout_.type);
        for (const auto& [index, value] : due) {
            std::array<std::byte, 8> wanted{};
            store(layout_.type, value, wanted.data());
            const std::byte* found = &elements[(index - first) * bytes];
            if (std::memcmp(found, wanted.data(), bytes) == 0) continue;
            return fmt::format("element {} is {} on the device and {} in the reference", position(index),
                               to_string(Number{layout_.type, load(layout_.type, found)}),
                               to_string(Number{layout_.type, value}));
        }
        return "";
    }

    [[nodiscard]] std::string position(std::uint64_t index) const {
        Shape place = strides_of(layout_.shape);
        for (std::size_t axis = 0; axis < place.size(); ++axis) place[axis] = index / place[axis] % layout_.shape[axis];
        return fmt::format("[{}]", fmt::join(place, ", "));
    }

    Layout layout_;
    Sink& next_;
    runtime::Verifier& verifier_;
    std::vector<Expected> expected_;
    std::uint64_t written_ = 0;
};

class GuardSink final : public Sink {
public:
    void begin(const Layout& /*layout*/) override {}
    void write(std::span<const std::byte> elements) override {
        const auto lost = std::ranges::find(elements, std::byte{1});
        if (lost != elements.end())
            throw input_error("at element {}, {}", written_ + static_cast<std::size_t>(lost - elements.begin()),
                              formula::lost_integer);
        written_ += elements.size();
    }

private:
    std::uint64_t written_ = 0;
};

double run_reference(const Job& job, Sink& sink, const runtime::Progress& progress) {
    const runtime::Stopwatch stopwatch;
    const Type type = job.result.type;
    std::vector<std::byte> elements(job.result.bytes());
    job.reference(
        Coverage::all, [&](std::uint64_t index, Value value) { store(type, value, &elements[index * bytes_of(type)]); },
        progress);
    const double seconds = stopwatch.seconds();
    sink.write(elements);
    return seconds;
}

}  // namespace

void check_inputs(const Inputs& inputs) {
    if (inputs.size() > max_inputs)
        throw input_error("there are more than {} inputs; split the job into steps", max_inputs);
    for (const Input& input : inputs)
        if (std::ranges::count(inputs, input.name, &Input::name) > 1)
            throw input_error("two inputs are called '{}'; rename one", input.name);
}

Shape common_shape(const Inputs& inputs, std::span<const std::size_t> core_ranks) {
    const auto outer = [&](std::size_t i) {
        Shape shape = inputs[i].array.shape();
        if (!core_ranks.empty()) shape.resize(shape.size() - core_ranks[i]);
        return shape;
    };
    Shape common;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        for (std::size_t other = 0; other < i; ++other) {
            if (broadcast(outer(other), outer(i))) continue;
            std::string causes;
            for (const Input* const input : {&inputs[other], &inputs[i]})
                for (const std::string& warning : input->warnings) causes += ". " + warning;
            throw input_error("the shapes {} of {} and {} of {} do not broadcast; counted from the last{}, sides must "
                              "be equal or 1{}",
                              to_string(inputs[other].array.shape()), inputs[other].name,
                              to_string(inputs[i].array.shape()), inputs[i].name,
                              core_ranks.empty() ? "" : " outside the signature", causes);
        }
        common = *broadcast(common, outer(i));
    }
    return common;
}

std::vector<formula::Variable> variables_of(const Inputs& inputs) {
    std::vector<formula::Variable> variables;
    for (const Input& input : inputs) {
        variables.push_back({input.name, input.array.type()});
        if (input.origin == Input::Origin::literal) variables.back().constant = input.array.at(0).value;
    }
    return variables;
}

runtime::Needs needs_for(bool doubles) {
    if (!doubles) return {};
    return {runtime::Needs::Doubles::exact, format_message("float32 inputs and [:precision=single:]")};
}

std::uint64_t sample_size(std::uint64_t cost) {
    return std::max<std::uint64_t>(1, (std::uint64_t{1} << 28) / (cost + 64));
}

void for_each_covered(Coverage coverage, std::uint64_t total, std::uint64_t cost,
                      const std::function<void(std::uint64_t)>& visit, const runtime::Progress& progress) {
    const std::uint64_t wanted = coverage == Coverage::all ? total : std::min(total, sample_size(cost));
    const std::uint64_t runs = wanted == total ? 1 : std::min<std::uint64_t>(wanted, 61), length = wanted / runs;
    const std::uint64_t between_reports = sample_size(cost) / 64 + 1;
    for (std::uint64_t run = 0, done = 0; run < runs; ++run) {
        const std::uint64_t first = run == 0 ? 0 : (total - length) * run / (runs - 1);
        for (std::uint64_t i = first; i < first + length; ++i, ++done) {
            if (done % between_reports == 0) progress.report(static_cast<double>(done) / static_cast<double>(wanted));
            visit(i);
        }
    }
}

InputError loop_cut_short(const runtime::Device& device) {
    return input_error(
        "\"{}\" ends a thread's loops after 65,535 passes in all, and this job needs more; use another [:device:]",
        device.info().name);
}

runtime::Report execute(const Job& job, const runtime::Execution& execution, Sink& sink) {
    runtime::Report report;
    const std::uint64_t count = job.result.count();
    sink.begin(job.result);
    if (execution.target.is_reference()) {
        report.compute_seconds = run_reference(job, sink, execution.progress);
        return report;
    }
    runtime::Device& device = execution.target.device();

    // Where a driver may cut a loop short, only the reference can tell that it has not.
    const bool in_doubt = job.formula.has(formula::Operation::loop) && runtime::cuts_loops_short(device.info());
    runtime::Execution checking = execution;
    checking.verify = execution.verify || in_doubt;
    const double share = checking.verify ? 0.5 : 0;
    runtime::ComputeClock clock(execution);
    runtime::Verifier verifier(checking, clock, "element");
    CheckingSink checked(job, sink, verifier, in_doubt ? Coverage::all : Coverage::sample,
                         execution.progress.part(0, share));
    if (count != 0) job.kernels(device, checked, clock, execution.progress.part(share, 1));
    checked.finish();
    report.compute_seconds = clock.seconds();
    const auto verification = verifier.result(count);
    if (in_doubt && !verification->passed()) throw loop_cut_short(device);
    if (execution.verify) report.verification = verification;
    return report;
}

void check_guard(const Job& job, const runtime::Execution& execution) {
    GuardSink sink;
    execute(job, execution.unverified(execution.progress.part(0, 0)), sink);
}

}  // namespace lockstep::array
