#include "montecarlo/study.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "montecarlo/budget.hpp"
#include "montecarlo/case_integration.hpp"
#include "montecarlo/derivatives.hpp"
#include "montecarlo/first_order.hpp"
#include "montecarlo/scale.hpp"
#include "runtime/arithmetic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace lockstep::montecarlo {
namespace {

void check_resolutions(const Model& model, const Case& scaled) {
    for (const Case::Resolution& each : scaled.resolutions) {
        if (scaled.coarseness(each) < 0.01 || std::ranges::count(model.unused(), each.variable) != 0) continue;
        throw input_error("{} is so far from 0 that it is rounded to steps of {:.3g}, too coarse for its range; make "
                          "its deviation the variable{}",
                          each.variable, each.step,
                          model.real() == formula::Type::f32 ? format_message(", or use [:precision=double:]") : "");
    }
}

void check_rounding(const Request& request, const Model& model, const Case& chosen, Result& result) {
    const bool is_single = model.real() == formula::Type::f32;
    const double sd = result.distribution.sd, mean = std::abs(result.distribution.mean);
    if (model.is_users_value() && (sd > 0 || result.coverage) && sd < 16 * (is_single ? 0x1p-23 : 0x1p-52) * mean) {
        const std::string doubt =
            fmt::format("the value varies by no more than a few roundings of {:g}, so its spread is unknown; model its "
                        "deviation from that{}",
                        result.distribution.mean, is_single ? format_message(", or use [:precision=double:]") : "");
        if (sd > 0 && (request.coverage || request.budget)) throw input_error("{}", doubt);
        result.report.warnings.push_back(doubt);
        if (sd == 0) return;
        result.distribution.sd = std::numeric_limits<double>::quiet_NaN();
        std::ranges::fill(result.distribution.quantiles, result.distribution.sd);
        return;
    }
    if (!is_single) return;
    double largest = 0;
    const formula::Formula& integrand = model.alone(chosen.output);
    for (const formula::Node& node : integrand.nodes) {
        if (node.operation != formula::Operation::add && node.operation != formula::Operation::subtract) continue;
        for (const std::uint32_t operand : std::span(node.operands).first(2)) {
            const formula::Node& term = integrand.nodes[operand];
            if (term.operation == formula::Operation::constant)
                largest = std::max(largest, std::abs(formula::Number{term.type, term.value}.real()));
        }
    }
    if (largest > 1000 * std::max(result.distribution.sd, 0.1) &&
        0x1p-24 * largest * chosen.volume > result.standard_error) {
        result.report.warnings.push_back(format_message("floats near {:g} are rounded by more than the standard error, "
                                                        "which does not include that; use [:precision=double:]",
                                                        largest));
    }
}

/// Pearson's coefficients of values that come a sample at a time.
class CorrelationSums {
public:
    explicit CorrelationSums(const std::vector<Result>& outputs)
        : outputs_(outputs), sums_(outputs.size()), products_(outputs.size() * outputs.size()) {}

    void add(std::span<const double> values) {
        const std::size_t width = sums_.size();
        std::vector<double> centred(width);
        for (; !values.empty(); values = values.subspan(width), ++count_) {
            for (std::size_t i = 0; i < width; ++i) {
                sums_[i] += centred[i] = values[i] - outputs_[i].distribution.mean;
                for (std::size_t j = 0; j <= i; ++j) products_[i * width + j] += centred[i] * centred[j];
            }
        }
    }

    [[nodiscard]] std::vector<double> matrix() const {
        const auto covariance = [&](std::size_t i, std::size_t j) {
            return products_[std::max(i, j) * sums_.size() + std::min(i, j)] -
                   sums_[i] * sums_[j] / static_cast<double>(count_);
        };
        std::vector<double> all;
        for (std::size_t i = 0; i < sums_.size(); ++i) {
            for (std::size_t j = 0; j < sums_.size(); ++j) {
                const double scale = std::sqrt(covariance(i, i)) * std::sqrt(covariance(j, j));
                all.push_back(!(scale > 0) ? std::numeric_limits<double>::quiet_NaN()
                              : i == j     ? 1
                                           : std::clamp(covariance(i, j) / scale, -1.0, 1.0));
            }
        }
        return all;
    }

private:
    const std::vector<Result>& outputs_;
    std::vector<double> sums_, products_;
    std::uint64_t count_ = 0;
};

class StudyRun {
public:
    StudyRun(const CompiledRequest& compiled, const runtime::Execution& execution)
        : compiled_(compiled), request_(compiled.request), execution_(execution),
          record_(execution), study_{compiled.sweep.names(), compiled.model.definition().outputs()} {}

    Study run(const SampleSink& sink) {
        const bool analyses = request_.budget || !request_.derivatives.empty();
        const double estimating = analyses || request_.exports_samples ? 0.5 : 1;
        const double exporting = !request_.exports_samples ? 0 : analyses ? 0.25 : 0.5;
        bool is_whole = true;
        {  // a worker has one task at a time
            Accumulator accumulator(compiled_.model, execution_, record_);
            for (std::size_t row = 0; row < compiled_.cases.size(); ++row)
                study_.rows.push_back(run_row(
                    row, accumulator, execution_.progress.part(0, estimating).step(row, compiled_.cases.size())));
            const Result& first = study_.rows[0].outputs[0];
            is_whole = first.stop != Result::Stop::cancelled;
            if (is_whole && request_.exports_samples) {
                draw_together(0, first.samples, first.samples, accumulator,
                              execution_.progress.part(estimating, estimating + exporting),
                              [&](std::span<const double> values) {
                                  record_.clock.excluding([&] { sink(first.samples, values); });
                              });
            }
        }
        if (is_whole) analyse(execution_.progress.part(estimating + exporting, 1));
        study_.report = {record_.clock.seconds(), record_.verifier.result(record_.samples), warnings()};
        return std::move(study_);
    }

private:
    /// Each output stops where the request says, and those that needed fewer samples than another are run again.
    Row run_row(std::size_t number, Accumulator& accumulator, const runtime::Progress& progress) const {
        const std::vector<Case>& cases = compiled_.cases[number];
        Row row{compiled_.sweep.row(number), std::vector<Result>(cases.size())};
        const auto run = [&](std::size_t output, const Request& request, const runtime::Progress& part) {
            Result& result = row.outputs[output];
            at_place(compiled_.place_of(number, output), [&] {
                const Case scaled = with_scales(compiled_.model, cases[output]);
                check_resolutions(compiled_.model, scaled);
                result = integrate_case(request, compiled_.model, scaled, accumulator, part);
                if (result.stop != Result::Stop::cancelled) check_reach(compiled_.model, scaled, result);
                check_rounding(request, compiled_.model, scaled, result);
            });
            if (result.stop == Result::Stop::cancelled && compiled_.cases.size() * cases.size() > 1) throw Cancelled();
        };
        if (cases.size() == 1) {
            run(0, request_, progress);
            return row;
        }
        Request request = request_;
        if (request.max_seconds) *request.max_seconds /= static_cast<double>(cases.size());
        for (std::size_t i = 0; i < cases.size(); ++i) run(i, request, progress.part(0, 0.9).step(i, cases.size()));

        const Result longest = std::ranges::max(row.outputs, {}, &Result::samples);
        request.samples = longest.samples;
        request.relative_tolerance = request.absolute_tolerance = request.max_seconds = std::nullopt;
        request.digits.reset();
        for (std::size_t i = 0; i < cases.size(); ++i) {
            if (row.outputs[i].samples == longest.samples) continue;
            const Result::Stop stop = row.outputs[i].stop;
            run(i, request, progress.part(0.9, 0.95).step(i, cases.size()));
            row.outputs[i].stop = stop;
        }
        CorrelationSums sums(row.outputs);
        if (compiled_.model.is_users_value())
            draw_together(number, longest.samples, Accumulator::max_values, accumulator, progress.part(0.95, 1),
                          [&](std::span<const double> values) { sums.add(values); });
        row.correlation = sums.matrix();
        return row;
    }

    /// Draws a row's `samples` again, but no more than `most`, with all the outputs of a sample side by side.
    void draw_together(std::size_t row, std::uint64_t samples, std::uint64_t most, Accumulator& accumulator,
                       const runtime::Progress& progress,
                       const std::function<void(std::span<const double>)>& take) const {
        const std::vector<Case>& cases = compiled_.cases[row];
        const std::uint64_t count = replicates_for(request_.method, samples), each = std::min(samples, most) / count;
        const std::uint64_t piece =
            std::bit_floor(Accumulator::max_values / count / runtime::divide_up<std::size_t>(cases.size(), 4));
        for (std::uint64_t first = 0; first < each; first += piece) {
            const std::uint64_t end = std::min(each, first + piece);
            std::vector<double> block((end - first) * count * cases.size());
            for (const Case& chosen : cases) {
                const auto place = [&](std::size_t replicate, std::uint64_t sample, std::span<const double> values) {
                    for (const double value : values)
                        block[((sample++ - first) * count + replicate) * cases.size() + chosen.output] = value;
                };
                accumulator.accumulate(accumulator.start(chosen, count), first, end, {}, {.observer = place},
                                       [&](std::uint64_t) {
                                           progress.report(static_cast<double>(first) / static_cast<double>(each));
                                           return true;
                                       });
            }
            take(block);
        }
    }

    void analyse(const runtime::Progress& progress) {
        const double budgeting = !request_.budget ? 0 : request_.derivatives.empty() ? 1 : 0.5;
        if (request_.budget) add_budgets(progress.part(0, budgeting));
        for (std::size_t row = 0; row < study_.rows.size(); ++row) {
            const runtime::Progress part = progress.part(budgeting, 1).step(row, study_.rows.size());
            if (request_.first_order) add_first_order(compiled_, row, part, study_.rows[row]);
            add_derivatives(compiled_, row, execution_, record_, part, study_.rows[row]);
        }
    }

    void add_budgets(const runtime::Progress& progress) {
        const Model model(budget_definition(compiled_.model.definition(), request_.per_element));
        Accumulator accumulator(model, execution_, record_);
        for (std::size_t row = 0; row < compiled_.cases.size(); ++row) {
            for (const Case& chosen : compiled_.cases[row]) {
                at_place(compiled_.place_of(row, chosen.output), [&] {
                    add_budget(request_, model, chosen, accumulator,
                               progress.step(row, compiled_.cases.size()).step(chosen.output, study_.outputs.size()),
                               study_.rows[row].outputs[chosen.output]);
                });
            }
        }
    }

    /// Each result has all of its own.
    [[nodiscard]] std::vector<std::string> warnings() const {
        constexpr std::size_t most = 10;
        std::vector<std::string> all;
        for (std::size_t row = 0; row < study_.rows.size(); ++row) {
            for (std::size_t output = 0; output < study_.outputs.size(); ++output) {
                for (const std::string& warning : study_.rows[row].outputs[output].report.warnings)
                    all.push_back(message_of({.place = compiled_.place_of(row, output), .cause = warning}));
            }
        }
        if (all.size() > most + 1) {
            all[most] = fmt::format("the results have {} like these", io::counted(all.size() - most, "more warning"));
            all.resize(most + 1);
        }
        std::ranges::copy(compiled_.warnings, std::back_inserter(all));
        for (const SobolIndex& index : study_.rows[0].outputs[0].budget) {
            if (index.inputs.size() > 1)
                all.push_back(fmt::format("{} are correlated, so the budget takes them as one group",
                                          fmt::join(index.inputs, ", ")));
        }
        return all;
    }

    const CompiledRequest& compiled_;
    const Request& request_;
    const runtime::Execution& execution_;
    JobRecord record_;
    Study study_;
};

}  // namespace

Study run_study(const CompiledRequest& compiled, const runtime::Execution& execution, const SampleSink& sink) {
    return StudyRun(compiled, execution).run(sink);
}

Result integrate(const Request& request, const runtime::Execution& execution) {
    Study study = run_study(compile_request(request), execution);
    Result result = std::move(study.rows[0].outputs[0]);
    result.report = std::move(study.report);
    return result;
}

}  // namespace lockstep::montecarlo
