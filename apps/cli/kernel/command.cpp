// `lockstep kernel`, in the parent process: has a child simulate the kernel and another run it, and reports.

#include "array/raw/oclgrind.hpp"
#include "cli/kernel/request.hpp"
#include "cli/kernel/trials.hpp"
#include "io/mapped_file.hpp"
#include "io/text.hpp"
#include "jobs/csv_options.hpp"

namespace lockstep::cli {
namespace {

struct Simulation {
    KernelParent::Ending ending;
    raw::OclgrindLog log;
};

Simulation simulate(KernelParent& parent, const raw::Source& source, bool finds_unset_values) {
    const std::filesystem::path log = parent.folder() / "oclgrind.log";
    Simulation done{parent.run(raw::oclgrind_environment(parent.folder() / "vendors", log, finds_unset_values))};
    std::vector<raw::SimulatedArray> arrays;
    for (const Json& array : done.ending.news.value("arrays", Json::array()))
        arrays.push_back({array[0], array[1], array[2], array[3]});
    if (std::error_code ignored; std::filesystem::exists(log, ignored))
        done.log = raw::read_oclgrind_log(io::map_file(log).bytes, source, arrays);
    if (!done.ending.crash.empty() && !done.ending.news.contains("is_overdue")) done.log.failure = done.ending.crash;
    return done;
}

/// Oclgrind's tracking of unset values fails on some built-in functions, and the other checks work without it.
Simulation check_kernel(KernelParent& parent, const raw::Source& source) {
    Simulation done = simulate(parent, source, true);
    if (!done.log.failure.empty()) {
        done = simulate(parent, source, false);
        if (done.log.failure.empty())
            parent.warn("Oclgrind cannot follow unset values through this kernel, so it did not look for those");
    }
    if (done.log.is_cut_short || (!done.log.findings.empty() && !done.ending.news.contains("result")))
        parent.warn("Oclgrind stopped early, so there may be more to find; mend these, and check again");
    if (!done.log.findings.empty()) return done;
    if (!done.log.failure.empty())
        throw system_failure("Oclgrind cannot simulate this kernel ({}); run it without [:check:]", done.log.failure);
    parent.require_result(done.ending);
    return done;
}

Exit report(const Arguments& arguments, const KernelParent& parent, const raw::Source& source, Json json,
            std::string text, const std::string& printed) {
    for (const Json& finding : json["findings"]) {
        const std::string kind = finding["kind"], file = finding["file"], message = finding["message"];
        const bool is_about_results =
            kind == "expectation" || kind == "disagreement" || kind == "unsteady" || kind == "refused";
        text += is_about_results ? fmt::format("\n{}\n", message)
                                 : fmt::format("\n{}:{}: {}\n{}", file, finding["line"].get<std::size_t>(), message,
                                               source.quote(file, finding["line"]));
    }
    const std::size_t count = json["findings"].size();
    const bool can_locate = !arguments.has("check") && std::ranges::any_of(json["findings"], [](const Json& finding) {
        return finding["kind"] == "bounds" || finding["kind"] == "unsteady";
    });
    json["printed"] = printed;
    json["warnings"] = parent.warnings();
    arguments.front_end.show(std::move(json), printed + text);
    if (count == 0) return Exit::done;
    std::fflush(stdout);
    fmt::print(stderr, "error: {}{}{}\n", io::counted(count, "finding"),
               arguments.has("save") ? ", so no file was written" : "", can_locate ? "; --check finds the line" : "");
    return Exit::check_failed;
}

Exit run_kernel(const Arguments& arguments) {
    if (arguments.front_end.ranks != nullptr)
        throw input_error(
            "kernel cannot be split over ranks; run it as one process, or set LOCKSTEP_MPI=0 to run it in each");
    KernelParent parent(arguments);
    const raw::Source source = read_kernel_source(parent.arguments());
    std::string verdict;
    if (arguments.has("check")) {
        const Simulation done = check_kernel(parent, source);
        Json json{{"arrays", Json::object()},  {"kernel_seconds", nullptr},
                  {"findings", Json::array()}, {"compute_seconds", 0.0},
                  {"files", Json::array()},    {"devices", Json::array({{{"name", "Oclgrind"}, {"share", 1.0}}})}};
        for (const raw::Finding& finding : done.log.findings) json["findings"].push_back(json_of(finding));
        if (!done.log.findings.empty())
            return report(arguments, parent, source, std::move(json),
                          "Oclgrind has found mistakes, so the kernel was not run on the device\n",
                          done.ending.printed);
        verdict = "checked: Oclgrind found no mistake\n";
    }
    const KernelParent::Ending ending = parent.run();
    parent.require_result(ending);
    return report(arguments, parent, source, ending.news["result"], ending.news["text"].get<std::string>() + verdict,
                  ending.printed);
}

}  // namespace

Command kernel_command() {
    constexpr auto required = Option::Times::required, repeatable = Option::Times::repeatable;
    return {
        "kernel", "Run, time, compare and check a kernel of your own OpenCL C",
        with_common_options({
            {"FILE", "", "OpenCL C; it is code, and runs with your rights", required},
            {"ARGUMENT", "",
             "Each PARAMETER=VALUE: a.npy, data.csv:COLUMN, a.png, 2.5, [0,1,2], zeros(SHAPE), ones(SHAPE), "
             "arange(SHAPE) or local(COUNT)",
             repeatable},
            {"name", "KERNEL", "The kernel to run, if the file has several"},
            {"global", "N[xM[xL]]", "Work-items; rounded up to whole groups", required},
            {"group", "N[xM[xL]]",
             "Work-items a group (default: a divisor of the global size); a list such as 32,64 is timed and compared",
             repeatable},
            {"define", "NAME=VALUE", "A macro; a list such as TILE=8,16 is timed and compared; may be repeated",
             repeatable},
            {"include", "DIR", "Another folder with headers; may be repeated", repeatable},
            {"options", "TEXT", "More options for the driver's compiler, as in --options=-cl-fast-relaxed-math"},
            {"save", "ARGUMENT=FILE", "Write an array as .npy, .csv or .png; may be repeated", repeatable},
            {"range", "LOW,HIGH", "The values that a PNG shows as black and as white"},
            {"expect", "ARGUMENT=FILE", "Fail unless the array ends with these values; may be repeated", repeatable},
            {"ulps", "N", "Let reals differ by so many units in the last place (default 0)"},
            {"check", "", "First look for races, stray indices, unset values and divergent barriers, with Oclgrind"},
            {"repeat", "N", "Launch so often, and give the median time (default 1, or 3 for a table)"},
            {"max-seconds", "T", "Stop a launch that takes longer (default 60)"},
            {"device", "SPEC",
             "cpu, gpu, an index or part of a name (also LOCKSTEP_DEVICE); all, or a list such as 0,2, compares them"},
            decimal_option,
            lines_option,
            show_source_option(),
        }),
        run_kernel, true};
}

}  // namespace lockstep::cli
