#include "io/error.hpp"
#include "io/npy.hpp"
#include "jobs/csv_options.hpp"
#include "jobs/mc_job.hpp"
#include "jobs/mc_output.hpp"
#include "jobs/mc_report.hpp"
#include "jobs/mc_text.hpp"
#include "jobs/session.hpp"
#include "montecarlo/charts.hpp"
#include "montecarlo/study.hpp"

namespace lockstep::jobs {
namespace {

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
    const McJob job = read_mc_job(arguments, outputs.has("npy"));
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
