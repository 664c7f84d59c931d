#include "jobs/mc_job.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "jobs/command.hpp"
#include "jobs/csv_options.hpp"
#include "jobs/session.hpp"
#include "montecarlo/formats/model_file.hpp"

namespace lockstep::jobs {
namespace {

using montecarlo::Method;

/// NAME=TEXT, or TEXT alone for a lone formula's result.
std::map<std::string, std::string> read_labels(const Arguments& arguments, std::string_view option) {
    std::map<std::string, std::string> labels;
    for (const std::string_view text : arguments.all(option)) {
        const std::size_t sign = text.find('=');
        const std::string name(sign == std::string_view::npos ? "" : montecarlo::declared_name(text));
        labels[name] = io::trim(text.substr(sign + 1));
    }
    return labels;
}

/// Without the model file.
montecarlo::Request read_request(const Arguments& arguments) {
    const auto list = [&](std::string_view name) {
        return std::vector(arguments.all(name).begin(), arguments.all(name).end());
    };
    montecarlo::Request request{
        .formula = arguments.text("FORMULA").value_or(""),
        .variables = list("VARIABLE"),
        .correlations = list("correlate"),
        .method = arguments
                      .choice<Method>("method",
                                      {{"plain", Method::plain}, {"sobol", Method::sobol}, {"vegas", Method::vegas}})
                      .value_or(Method::sobol),
        .seed = arguments.count("seed").value_or(0),
        .single_precision = arguments.choice<bool>("precision", {{"double", false}, {"single", true}}).value_or(false),
        .samples = arguments.count("samples"),
        .relative_tolerance = arguments.real("rel-tol"),
        .absolute_tolerance = arguments.real("abs-tol"),
        .max_seconds = arguments.seconds("max-seconds"),
        .sweeps = list("sweep"),
        .coverage = arguments.real("coverage"),
        .digits = arguments.count<std::uint32_t>("digits"),
        .budget = arguments.has("budget"),
        .budget_tolerance = arguments.real("budget-tol"),
        .first_order = arguments.has("gum"),
        .per_element = arguments.has("per-element"),
        .derivatives = list("derivative"),
        .labels = {arguments.text("title").value_or(""), read_labels(arguments, "unit"),
                   read_labels(arguments, "description")},
        .csv = read_csv_options(arguments)};
    if (request.first_order && !request.coverage) request.coverage = montecarlo::Request::standard_coverage;
    if (!request.sweeps.empty()) request.quantiles.clear();
    if (const auto text = arguments.text("quantiles")) {
        request.quantiles.clear();
        for (const std::string_view part : io::split(*text, ',')) {
            const auto probability = io::to_real(io::trim(part));
            if (!probability) arguments.reject("quantiles", "numbers from 0 to 1 with commas between");
            request.quantiles.push_back(*probability);
        }
    }
    return request;
}

/// What an entry of a repeatable option is about: x for x=0..1, a,b for a,b=0.6.
std::string subject_of(std::string_view text) {
    std::string subject(montecarlo::declared_name(text));
    std::erase_if(subject, io::is_space);
    auto names = io::split(subject, ',');
    std::ranges::sort(names);
    return fmt::format("{}", fmt::join(names, ","));
}

/// A record's values, with those that the user gives beside it. One way to stop replaces all of the record's.
Arguments::Values overridden(Arguments::Values values, const Arguments::Values& given) {
    constexpr std::array stops{"samples", "rel-tol", "abs-tol", "max-seconds", "digits"};
    if (std::ranges::any_of(stops, [&](const char* name) { return given.contains(name); }))
        for (const char* const name : stops) values.erase(name);
    for (const Option& option : mc_command().options) {
        const auto own = given.find(option.name);
        if (own == given.end()) continue;
        std::vector<std::string>& all = values[option.name];
        if (option.times != Option::Times::repeatable) all.clear();
        for (const auto recorded = std::ssize(all); const std::string& text : own->second) {
            const auto same = std::ranges::find(all.begin(), all.begin() + recorded, subject_of(text), subject_of);
            if (same != all.begin() + recorded)
                *same = text;
            else
                all.push_back(text);
        }
    }
    return values;
}

/// The values of the options that shape the result. Beside a model, the first word is a variable like the others.
Arguments::Values own_values(const Arguments& arguments) {
    Arguments::Values values;
    const std::vector<Option> of_any_job = with_job_options({output_option("")});
    for (const Option& option : mc_command().options) {
        if (arguments.has(option.name) && option.name != "model" &&
            std::ranges::count(of_any_job, option.name, &Option::name) == 0)
            values[option.name].assign(arguments.all(option.name).begin(), arguments.all(option.name).end());
    }
    if (const auto first = arguments.text("FORMULA"); first && arguments.has("model")) {
        if (first->find_first_of("=~") == std::string::npos) montecarlo::refuse_formula_beside_model();
        values["VARIABLE"].insert(values["VARIABLE"].begin(), *first);
        values.erase("FORMULA");
    }
    return values;
}

}  // namespace

McJob read_mc_job(const Arguments& arguments, bool exports_samples) {
    const Arguments::Values given = own_values(arguments);
    const auto request_from = [&](Arguments::Values values) {
        montecarlo::Request request = read_request({std::move(values), arguments.front_end});
        request.exports_samples = exports_samples;
        return request;
    };
    const auto path = arguments.text("model");
    if (!path && !arguments.has("FORMULA"))
        throw input_error("give a [:FORMULA:], or [:model=FILE.toml:]; see `lockstep mc --help`");
    if (!path) return {compile_request(request_from(given))};
    io::InputFile file = arguments.front_end.open(*path);
    const std::string contents = file.read_rest(max_record_bytes);
    if (!is_record(contents)) {
        montecarlo::Request request = request_from(given);
        request.model = montecarlo::parse_model(contents, file.name());
        return {compile_request(request)};
    }
    return at_place(file.name(), [&]() -> McJob {
        Record record(contents);
        montecarlo::Request request = request_from(overridden(record.values(), given));
        record.complete(request, given.empty());
        if (!given.empty())
            return {compile_request(request), {}, "the record's job was changed, so the results were not compared\n"};
        const auto no_file = [](const std::filesystem::path& data) -> std::string {
            throw input_error("the record is damaged, and lacks the numbers of {}", io::printable(data.string()));
        };
        return {compile_request(request, no_file), std::move(record)};
    });
}

}  // namespace lockstep::jobs
