#include "api/arguments.hpp"
#include "api/job.hpp"
#include "io/error.hpp"
#include "montecarlo/formats/model_file.hpp"
#include "montecarlo/pi.hpp"
#include "montecarlo/study.hpp"

#include <algorithm>

using namespace lockstep;
using namespace lockstep::api;

struct lockstep_study {
    /// A budget's fields, each as an array.
    struct Columns {
        std::vector<const char*> inputs;
        std::vector<double> first_order, first_order_errors, total, total_errors;
    };

    montecarlo::Study results;
    std::vector<Columns> budgets;  ///< for each row and output
};

namespace {

using montecarlo::Generator;
using montecarlo::Method;

template <class T>
std::optional<T> unless_zero(T value) {
    return value != 0 ? std::optional(value) : std::nullopt;
}

std::vector<std::string> texts_of(const char* const* first, std::size_t count, std::string_view name) {
    std::vector<std::string> texts;
    for (const char* text : list_of(first, count, name)) texts.push_back(required_text(text, name));
    return texts;
}

montecarlo::PiRequest request_of(const lockstep_pi_request& given) {
    montecarlo::PiRequest request{.seed = given.seed,
                                  .generator = chosen(given.rng, {Generator::philox, Generator::xoroshiro}, "rng")};
    if (given.samples != 0) request.samples = given.samples;
    if (given.streams != 0 && request.generator != Generator::xoroshiro)
        throw input_error("streams applies only to xoroshiro; choose that rng, or leave streams 0");
    if (given.streams != 0) request.streams = given.streams;
    return request;
}

montecarlo::Request request_of(const lockstep_integrate_request& given, bool has_model = false) {
    const auto probabilities = list_of(given.probabilities, given.probability_count, "probabilities");
    return {.formula = has_model ? std::string(optional_text(given.formula)) : required_text(given.formula, "formula"),
            .variables = texts_of(given.variables, given.variable_count, "variables"),
            .correlations = texts_of(given.correlations, given.correlation_count, "correlations"),
            .method = chosen(given.method, {Method::sobol, Method::plain, Method::vegas}, "method"),
            .seed = given.seed,
            .single_precision = wants_single(given.precision),
            .samples = unless_zero(given.samples),
            .relative_tolerance = unless_zero(given.relative_tolerance),
            .absolute_tolerance = unless_zero(given.absolute_tolerance),
            .max_seconds = unless_zero(given.max_seconds),
            .quantiles = {probabilities.begin(), probabilities.end()}};
}

montecarlo::Request request_of(const lockstep_study_request& given) {
    montecarlo::Request request = request_of(read_struct(given.integral, "integral"), given.model != nullptr);
    if (given.model != nullptr)
        request.model =
            montecarlo::parse_model(given.model, optional_text(given.model_path).empty() ? "model" : given.model_path);
    request.sweeps = texts_of(given.sweeps, given.sweep_count, "sweeps");
    request.coverage = unless_zero(given.coverage);
    request.digits = unless_zero(given.digits);
    request.budget = chosen(given.budget, {false, true}, "budget");
    request.budget_tolerance = unless_zero(given.budget_tolerance);
    request.exports_samples = given.sink != nullptr;
    return request;
}

lockstep_study::Columns columns_of(const std::vector<montecarlo::SobolIndex>& budget) {
    lockstep_study::Columns columns;
    for (const montecarlo::SobolIndex& index : budget) {
        columns.inputs.push_back(index.name.c_str());
        columns.first_order.push_back(index.first_order);
        columns.first_order_errors.push_back(index.first_order_error);
        columns.total.push_back(index.total);
        columns.total_errors.push_back(index.total_error);
    }
    return columns;
}

}  // namespace

lockstep_status lockstep_pi(lockstep_device* device, const lockstep_pi_request* request,
                            const lockstep_options* options, lockstep_pi_result* result) {
    return call([&](Warnings& warnings) {
        const Answer answer(result, "result");
        const montecarlo::PiRequest wanted = request_of(read_struct(request, "request"));
        const Job job(device, options, warnings);
        const montecarlo::PiResult pi = estimate_pi(wanted, job.execution());
        answer.set(job.finish(pi.report, lockstep_pi_result{.estimate = pi.estimate,
                                                            .standard_error = pi.standard_error,
                                                            .interval = {pi.interval[0], pi.interval[1]},
                                                            .samples = wanted.samples,
                                                            .hits = pi.hits}));
    });
}

lockstep_status lockstep_integrate(lockstep_device* device, const lockstep_integrate_request* request,
                                   const lockstep_options* options, double* quantiles, size_t count,
                                   lockstep_integrate_result* result) {
    return call([&](Warnings& warnings) {
        const Answer answer(result, "result");
        const montecarlo::Request wanted = request_of(read_struct(request, "request"));
        check_room(quantiles, count, 1, wanted.quantiles.size(), "quantiles", "numbers");
        const montecarlo::CompiledRequest compiled = compile_request(wanted);
        const Job job(device, options, warnings, [&] { return compiled.needs(); });
        const montecarlo::Study study = run_study(compiled, job.execution());
        const montecarlo::Result& mc = study.rows[0].outputs[0];
        if (mc.stop == montecarlo::Result::Stop::cancelled) throw Cancelled();
        std::ranges::copy(mc.distribution.quantiles, quantiles);
        answer.set(job.finish(study.report, lockstep_integrate_result{.estimate = mc.estimate,
                                                                      .standard_error = mc.standard_error,
                                                                      .interval = {mc.interval[0], mc.interval[1]},
                                                                      .samples = mc.samples,
                                                                      .sd = mc.distribution.sd}));
    });
}

lockstep_status lockstep_study_run(lockstep_device* device, const lockstep_study_request* request,
                                   const lockstep_options* options, lockstep_study** study,
                                   lockstep_study_result* result) {
    return call([&](Warnings& warnings) {
        required(study, "study") = nullptr;
        const Answer answer(result, "result");
        const lockstep_study_request given = read_struct(request, "request");
        const montecarlo::CompiledRequest compiled = compile_request(request_of(given));
        const std::size_t outputs = compiled.cases[0].size();
        const auto sink = [&](std::uint64_t total, std::span<const double> values) {
            const CallersArithmetic callers;
            given.sink(values.data(), values.size() / outputs, outputs, total, given.sink_context);
        };
        const Job job(device, options, warnings, [&] { return compiled.needs(); });
        auto made = std::make_unique<lockstep_study>(lockstep_study{run_study(compiled, job.execution(), sink)});
        const montecarlo::Study& results = made->results;
        if (results.rows[0].outputs[0].stop == montecarlo::Result::Stop::cancelled) throw Cancelled();
        for (const montecarlo::Row& row : results.rows) {
            for (const montecarlo::Result& output : row.outputs) made->budgets.push_back(columns_of(output.budget));
        }
        answer.set(job.finish(results.report, lockstep_study_result{.rows = results.rows.size(),
                                                                    .outputs = outputs,
                                                                    .swept = results.swept.size(),
                                                                    .groups = made->budgets[0].inputs.size()}));
        *study = made.release();
    });
}

lockstep_status lockstep_study_describe(const lockstep_study* study, size_t row, size_t output,
                                        lockstep_study_entry* entry) {
    return call([&](Warnings&) {
        const Answer answer(&required(entry, "entry"), "entry");
        const montecarlo::Study& results = required(study, "study").results;
        const std::size_t outputs = results.outputs.size();
        if (row >= results.rows.size() || output >= outputs)
            throw input_error("the study has no such row or output; both count from 0");
        const montecarlo::Row& found = results.rows[row];
        const montecarlo::Result& mc = found.outputs[output];
        const montecarlo::Coverage coverage = mc.coverage.value_or(montecarlo::Coverage());
        const lockstep_study::Columns& budget = study->budgets[row * outputs + output];
        answer.set({.name = results.outputs[output].c_str(),
                    .constants = found.constants.data(),
                    .estimate = mc.estimate,
                    .standard_error = mc.standard_error,
                    .interval = {mc.interval[0], mc.interval[1]},
                    .samples = mc.samples,
                    .sd = mc.distribution.sd,
                    .quantiles = mc.distribution.quantiles.data(),
                    .correlation = outputs > 1 ? &found.correlation[output * outputs] : nullptr,
                    .coverage_interval = {coverage.equal_tails[0], coverage.equal_tails[1]},
                    .shortest_interval = {coverage.shortest[0], coverage.shortest[1]},
                    .sd_error = coverage.errors.sd,
                    .coverage_errors = {coverage.errors.equal_tails[0], coverage.errors.equal_tails[1]},
                    .shortest_errors = {coverage.errors.shortest[0], coverage.errors.shortest[1]},
                    .inputs = budget.inputs.data(),
                    .first_order = budget.first_order.data(),
                    .first_order_errors = budget.first_order_errors.data(),
                    .total = budget.total.data(),
                    .total_errors = budget.total_errors.data()});
    });
}

void lockstep_study_free(lockstep_study* study) {
    delete study;
}
