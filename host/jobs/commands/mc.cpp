#include "io/error.hpp"
#include "io/npy.hpp"
#include "io/text.hpp"
#include "jobs/csv_options.hpp"
#include "jobs/mc_output.hpp"
#include "jobs/mc_record.hpp"
#include "jobs/mc_report.hpp"
#include "jobs/mc_text.hpp"
#include "jobs/session.hpp"
#include "montecarlo/charts.hpp"
#include "montecarlo/formats/model_file.hpp"
#include "montecarlo/study.hpp"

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

/// A request, and the record that it repeats if it does.
struct McJob {
    montecarlo::CompiledRequest compiled;
    std::optional<Record> repeated;
    std::string note;  ///< for a record that was changed
};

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
        if (first->find_first_of("=~") == std::string::npos)
            throw input_error("a model file has its own formulas; drop the formula, or add it to the file's [outputs]");
        values["VARIABLE"].insert(values["VARIABLE"].begin(), *first);
        values.erase("FORMULA");
    }
    return values;
}

McJob read_job(const Arguments& arguments, bool exports_samples) {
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

/// Writes the samples to each .npy file as they come.
montecarlo::SampleSink sample_writer(Outputs& outputs, std::uint64_t columns) {
    return [&outputs, columns, is_first = true](std::uint64_t total, std::span<const double> values) mutable {
        const std::array shape{total, columns};
        for (auto& [format, file] : outputs) {
            if (format != "npy") continue;
            if (is_first) {
                file.require_space(total * columns * sizeof(double));
                io::write_npy_header(file, {'f', sizeof(double)}, std::span(shape).first(columns > 1 ? 2 : 1));
            }
            file.write_array(values);
        }
        is_first = false;
    };
}

void write_results(const montecarlo::CompiledRequest& compiled, const montecarlo::Study& study, Json results,
                   const Arguments& arguments, Outputs& outputs) {
    results["warnings"] = Json::array();
    for (const std::string& warning : study.report.warnings) results["warnings"].push_back(worded(warning, as_option));
    const Json record = outputs.has("json") || outputs.has("html") ? record_of(compiled, study, results) : Json();
    const std::string title = arguments.text("model").value_or(compiled.request.formula);
    for (auto& [format, file] : outputs) {
        if (format == "svg") file.write(chart_of(study, title).svg());
        if (format == "png") chart_of(study, title).write_png(file);
        if (format == "csv") write_study_csv(compiled.request, study, file);
        if (format == "json") file.write(json_text(record, 2) + '\n');
        if (format == "html") file.write(report_of(compiled, study, record));
    }
}

Exit run_mc(const Arguments& arguments) {
    Outputs outputs(arguments, {"png", "svg", "csv", "json", "html", "npy"});
    const McJob job = read_job(arguments, outputs.has("npy"));
    const montecarlo::CompiledRequest& compiled = job.compiled;
    const montecarlo::Request& request = compiled.request;
    for (const std::string& model : arguments.all("model")) outputs.spare(model);
    for (const std::filesystem::path& file : compiled.declarations.files()) outputs.spare(file);
    check_swept_names(compiled.sweep.names());
    if ((outputs.has("png") || outputs.has("svg")) && request.sweeps.empty() && !compiled.model.is_users_value())
        throw input_error(
            "over an infinite interval the value has no histogram; drop the picture, or make the interval finite");
    Session session(arguments, compiled.needs());
    const montecarlo::Study study =
        run_study(compiled, session.execution(), sample_writer(outputs, compiled.cases[0].size()));

    const Json results = study_json(request, compiled.labels, study);
    Json json = results;
    std::string text = job.note + StudyWords{request, compiled.labels, study}.text();
    const auto print_only = [&] {
        for (const std::string& warning : study.report.warnings) session.warn(warning);
        session.print(json, text + '\n', study.report.compute_seconds);
    };
    if (study.rows[0].outputs[0].stop == montecarlo::Result::Stop::cancelled) {
        print_only();
        return Exit::interrupted;
    }
    if (job.repeated) {
        const std::string path = arguments.text("model").value();
        const std::string difference = at_place(path, [&] { return job.repeated->difference_from(results); });
        json["reproduced"] = difference.empty();
        if (!difference.empty()) {
            print_only();
            throw make_error<VerificationError>(ErrorKind::verification,
                                                "{}: the result is not the record's: {}. No file was written; if "
                                                "[:verify:] finds no fault in this device, the record has been changed",
                                                path, difference);
        }
        text = fmt::format("reproduced: every bit of the result is equal to that in {}\n\n{}", path, text);
    }
    write_results(compiled, study, results, arguments, outputs);
    session.finish(study.report, outputs, std::move(json), text);
    return Exit::done;
}

}  // namespace

Command mc_command() {
    return splittable(
        {"mc", "Estimate an integral or an expectation, with an error bar",
         with_job_options({
             {"FORMULA", "", format_message("What to integrate or average, unless [:model:] says")},
             {"VARIABLE", "", "x=0..1, k=2.5, z~normal(0,1) or z[12]~normal(0,1)", Option::Times::repeatable},
             {"model", "FILE",
              "Take the formulas and the variables from a .toml file, where a VARIABLE replaces the file's; or repeat "
              "a saved .json or .html result, and compare the bits"},
             {"samples", "N", "Stop after this many (default 2^24, if nothing else says when to stop)"},
             {"rel-tol", "R", "Stop when half the 95% interval is within this share of the estimate"},
             {"abs-tol", "A", "Stop when half the 95% interval is within this"},
             {"max-seconds", "T", "Stop after this much computing"},
             {"method", "plain|sobol|vegas", "Where the points come from (default sobol)"},
             {"seed", "S", "The random numbers' seed (default 0)"},
             {"precision", "double|single", "Arithmetic (default double)"},
             {"quantiles", "P,P,...", "Of the formula's value (default 0.025,0.5,0.975)"},
             {"correlate", "A,B=R", "The correlation of two variables, a number or a constant; may be repeated",
              Option::Times::repeatable},
             {"coverage", "P", "Give the value with its standard uncertainty and its coverage intervals, as for 0.95"},
             {"digits", "N", "Stop when those are stable to so many digits of the uncertainty (default 2)"},
             {"budget", "", "Give each random input's share of the variance, as Sobol' indices"},
             {"budget-tol", "A", "Stop the budget when half of each index's 95% interval is within this"},
             {"gum", "", "Give the GUM's first-order budget, and whether Monte Carlo validates it"},
             {"per-element", "", "List each element of a vector in a budget"},
             {"derivative", "NAME", "Give the estimate's derivative by a constant; may be repeated",
              Option::Times::repeatable},
             {"sweep", "K=A,B,...", "A row for each value of a constant, or K=A..B:COUNT; may be repeated",
              Option::Times::repeatable},
             {"title", "TEXT", "The report's title"},
             {"unit", "NAME=TEXT", "A name's unit, or without NAME= the formula's; may be repeated",
              Option::Times::repeatable},
             {"description", "NAME=TEXT", "What a name stands for, in the report; may be repeated",
              Option::Times::repeatable},
             decimal_option,
             lines_option,
             output_option("A histogram, a budget's bars or a sweep's plot as .png or .svg; the results as .csv; a "
                           "record as .json; a report as .html; the samples as .npy"),
         }),

         run_mc});
}

}  // namespace lockstep::jobs
