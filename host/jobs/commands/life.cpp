#include "life/life.hpp"
#include "io/error.hpp"
#include "io/text.hpp"
#include "jobs/figures.hpp"
#include "jobs/life_analysis.hpp"
#include "jobs/life_checkpoint.hpp"
#include "jobs/life_files.hpp"
#include "jobs/session.hpp"
#include "life/hashlife/engine.hpp"
#include "life/rules/rule_file.hpp"

#include <fmt/format.h>

namespace lockstep::jobs {
namespace {

constexpr std::uint64_t standard_stability_limit = 100'000;

life::Overrides read_overrides(const Arguments& arguments) {
    life::Overrides overrides{.rule = arguments.text("rule"),
                              .wrap = arguments.choice<bool>("edges", {{"wrap", true}, {"dead", false}})};
    if (io::lower_case(arguments.text("grid").value_or("")) == "plane")
        overrides.size = {0, 0};
    else if (const auto size = arguments.size("grid"))
        overrides.size = {(*size)[0], (*size)[1]};
    overrides.rule_folders = arguments.folders("rules");
    if (const std::filesystem::path pattern = arguments.text("PATTERN").value_or("-"); pattern != "-")
        overrides.rule_folders.insert(overrides.rule_folders.begin(),
                                      pattern.has_parent_path() ? pattern.parent_path() : ".");
    return overrides;
}

std::optional<life::Soup> read_soup(const Arguments& arguments) {
    arguments.exclude("PATTERN", "soup");
    const auto size = arguments.size("soup");
    for (const char* option : {"density", "seed"}) arguments.only_with(option, size.has_value(), "[:soup:]");
    if (size)
        return life::Soup{(*size)[0], (*size)[1], arguments.real("density").value_or(0.5),
                          arguments.count("seed").value_or(0)};
    if (!arguments.has("PATTERN") && !arguments.has("hash-soup"))
        throw input_error("life needs a pattern file (or - for standard input), an apgcode or [:soup=WxH:]");
    return std::nullopt;
}

life::Algorithm read_algorithm(const Arguments& arguments) {
    using Kind = life::Algorithm::Kind;
    const auto kind = arguments.choice<Kind>(
        "algorithm", {{"auto", Kind::automatic}, {"cells", Kind::cells}, {"hashlife", Kind::hashlife}});
    // Whoever chooses a shape for the kernels wants them to run.
    return {kind.value_or(arguments.has("kernel-shape") ? Kind::cells : Kind::automatic), arguments.bytes("memory")};
}

std::uint64_t read_generations(const Arguments& arguments, std::uint64_t first) {
    arguments.exclude("generations", "to-generation");
    if (const auto count = arguments.count("generations")) return *count;
    if (const auto last = arguments.count("to-generation")) {
        if (*last < first)
            arguments.reject("to-generation", fmt::format("at least {}, the pattern's own generation", first));
        return *last - first;
    }
    if (arguments.has("until-stable")) return standard_stability_limit;
    if (arguments.has("analyze")) return life::analysis::Analysis::standard_generations;
    throw input_error("say how far to run: [:generations=N:], [:to-generation=G:], [:until-stable:] or [:analyze:]");
}

/// Refuses an output that would lose a part of an input, and warns of one that leaves out the rule or the grid.
void check_outputs(Outputs& outputs, const LifeInput& input, const life::Automaton& automaton,
                   std::vector<std::string>& warnings) {
    for (const auto& [format, file] : outputs) {
        if (file.is_in_memory()) continue;
        input.check_output(file.path(), format, automaton);
        if (const std::string left_out = left_out_by(format, automaton); !left_out.empty())
            warnings.push_back(
                fmt::format("{} cannot keep {}; to run it further, write .rle or .mc", file.path().string(), left_out));
    }
}

/// Under B0, Golly and Lockstep write different cells for a finite grid, and neither writes the live ones for the
/// plane.
void warn_of_background(Session& session, const life::Automaton& automaton, std::uint64_t generation) {
    if (!automaton.rule.background_alive(generation)) return;
    session.warn(fmt::format("under B0 the background is alive in generation {}; {}", generation,
                             automaton.grid.is_plane()
                                 ? "as in Golly, the cells given are the dead ones"
                                 : "Lockstep takes and gives the live cells, where Golly has their complement"));
}

std::string describe(const life::Cycle& cycle) {
    const auto [dx, dy] = cycle.displacement;
    return fmt::format("stable from generation {}, with period {}{}\n", cycle.first_generation, cycle.period,
                       dx == 0 && dy == 0 ? "" : fmt::format(" and displacement ({}, {})", dx, dy));
}

void report(Session& session, Outputs& outputs, const life::Request& request, life::Result& result, std::uint64_t first,
            std::uint64_t resumed, const std::optional<life::analysis::Analysis>& analysis) {
    life::Universe& end = result.universe;
    const life::Grid& grid = end.automaton().grid;
    const auto [population, box] = end.count();
    const std::uint64_t run = end.generation() - first, hashed = end.hashed_generations();
    const bool mostly_hashed = run == 0 ? end.is_hashing() : hashed > run / 2;
    Json json{
        {"generation", end.generation()},
        {"population", (population >> 63) == 0 ? Json(static_cast<std::uint64_t>(population)) : Json(population.str())},
        {"bounding_box", box ? Json{box->x0, box->y0, box->x1, box->y1} : Json()},
        {"rule", end.automaton().name()},
        {"algorithm", mostly_hashed ? "hashlife" : "cells"}};
    std::string text =
        fmt::format("generation {} of {}: population {}{}\n", end.generation(), end.automaton().name(),
                    io::with_commas(population.str()),
                    box ? fmt::format(", from ({}, {}) to ({}, {})", box->x0, box->y0, box->x1, box->y1) : "");
    if (const auto& file = end.automaton().rule.file; file && !file->is_inline())
        json["rule_file"] = std::filesystem::absolute(file->path).string();
    if (resumed != 0) {
        json["resumed_generations"] = resumed;
        text += fmt::format("went on from generation {} in the checkpoint\n", first);
    }
    if (request.until_stable) {
        const auto& cycle = result.cycle;
        json["stable"] = cycle.has_value();
        json["stable_from"] = cycle ? Json(cycle->first_generation) : Json();
        json["period"] = cycle ? Json(cycle->period) : Json();
        json["displacement"] = cycle ? Json{cycle->displacement.x, cycle->displacement.y} : Json();
        text += cycle ? describe(*cycle) : "no generation has repeated (one with an escaping spaceship never does)\n";
    }
    if (analysis) text += report_analysis(*analysis, json);
    if (end.generation() != first) warn_of_background(session, end.automaton(), end.generation());
    const auto generations = static_cast<double>(run);
    runtime::Report whole = result.report();
    if (auto& verification = whole.verification; verification && resumed != 0) {
        verification->share *= generations / (generations + static_cast<double>(resumed));
        verification->compared += ", from the checkpoint on";
    }
    if (analysis) whole.compute_seconds += analysis->seconds;
    const double seconds = whole.compute_seconds;
    text += grid.is_finite() ? speed(generations * static_cast<double>(grid.width * grid.height), "cells", seconds)
                             : speed(generations, "generations", seconds);
    if (hashed == run && mostly_hashed)
        session.name_the_place("the host, by HashLife");
    else if (hashed != 0)
        session.name_the_place(fmt::format("{}, and for {} on the host by HashLife", session.device_name(),
                                           io::counted(hashed, "generation")));
    session.finish(whole, outputs, std::move(json), std::move(text));
}

Exit run_life(const Arguments& arguments) {
    const life::Overrides overrides = read_overrides(arguments);
    const auto soup = read_soup(arguments);
    const life::Algorithm algorithm = read_algorithm(arguments);
    for (const char* other : {"until-stable", "checkpoint"}) arguments.exclude("analyze", other);
    LifeFiles files(arguments);
    arguments.only_with("checkpoint-every", arguments.has("checkpoint"), "[:checkpoint:]");
    LifeInput input;
    std::optional<LifeCheckpoint> checkpoint;
    if (arguments.has("checkpoint")) checkpoint.emplace(arguments, input);
    std::vector<std::string> doubts;
    life::Start start = [&]() -> life::Start {
        if (auto hashed = read_hash_soup(arguments, overrides)) return std::move(*hashed);
        if (soup) return {*soup, overrides};
        return input.read(arguments.front_end, arguments.all("PATTERN").front(), overrides, doubts);
    }();
    start.pattern.validate();
    start.algorithm = algorithm;
    check_outputs(files.outputs(), input, start.pattern.automaton, doubts);
    life::Request request{.until_stable = arguments.has("until-stable")};
    const auto length = [&](std::uint64_t from) { return read_generations(arguments, from); };
    request.generations = length(start.pattern.generation);
    if (checkpoint) checkpoint->resume(start, request, length, files.records());
    const std::uint64_t first = start.pattern.generation, resumed = checkpoint ? checkpoint->resumed_generations() : 0;
    if (arguments.has("verify") && request.generations == 0 &&
        (resumed != 0 || (first != 0 && arguments.has("to-generation")))) {
        throw input_error("the pattern is at generation {} already, so [:verify:] has nothing to repeat; drop it, or "
                          "run from an earlier generation",
                          first);
    }

    const bool may_need_no_device = !start.soup && life::hashlife::may_hash(algorithm, start.pattern.automaton, {});
    Session session(arguments, {}, may_need_no_device ? Session::Opening::deferred : Session::Opening::at_once);
    for (const std::string& doubt : doubts) session.warn(doubt);
    warn_of_background(session, start.pattern.automaton, first);
    if (arguments.has("checkpoint")) arguments.front_end.allow_time_to_save();
    std::optional<life::analysis::Analysis> analysis;
    std::optional<runtime::Verification> of_film;
    if (arguments.has("analyze")) {
        analysis = life::analysis::analyze(start, request.generations, session.execution().progress);
        request.generations = analysis->generation - first;
        files.frame_picture(analysis->ash);
        if (analysis->is_cyclic() && analysis->period)
            of_film = files.film_one_period(start, request.generations, *analysis->period, session.execution());
    }
    files.prepare(start, request, session.execution());
    life::Result result = life::run(std::move(start), request, session.execution());
    if (of_film && (!of_film->passed() || request.generations == 0)) result.verification = of_film;
    if (checkpoint && result.verification && !result.verification->passed()) checkpoint->roll_back();
    files.finish(result.universe, [&](const std::filesystem::path& output) {
        return (checkpoint ? checkpoint->comments_for(output) : std::nullopt).value_or(input.comments_for(output));
    });
    report(session, files.outputs(), request, result, first, resumed, analysis);
    if (checkpoint) checkpoint->finish(result.universe);
    return Exit::done;
}

}  // namespace

Command life_command() {
    return splittable(
        {"life", "Run Conway's Life, or a rule like it",
         with_job_options({
             {"PATTERN", "",
              "RLE, plaintext, Life 1.05 or 1.06, macrocell, MCell or .npy; an apgcode; - for standard input"},
             {"soup", "WxH", "Start from random cells, on a torus of that size"},
             {"density", "D", "The soup's share of live cells (default 0.5)"},
             {"seed", "S", "The soup's seed (default 0)"},
             {"hash-soup", "TEXT", "Start from a census's soup: its seed, followed by its number"},
             {"symmetry", "NAME", "That soup's symmetry (default C1)"},
             {"generations", "N", "Run this many generations, such as 1000 or 2^40"},
             {"to-generation", "G", "Run up to this generation"},
             {"until-stable", "", "Stop when a generation repeats (by default within 100000)"},
             {"analyze", "", "Run until it settles (by default within 100000), and name what is left"},
             {"rule", "RULE", "Such as B36/S23, 345/2/4, WireWorld or B3/S23:T64,64 (default: the pattern's)"},
             {"rules", "DIR", "A folder of .rule files, besides the pattern's and Golly's", Option::Times::repeatable},
             {"grid", "WxH|plane", "A bounded grid, or the unbounded plane"},
             {"edges", "wrap|dead", "Of a bounded grid (default wrap)"},
             {"algorithm", "auto|cells|hashlife", "On the device or by hashing (default: whichever is faster)"},
             {"memory", "SIZE", "The most for HashLife, such as 500M or 4G (default: a quarter of the machine's)"},
             output_option(
                 "Cells as .rle, .mc, .cells or .npy; a .png; a film as .gif, .mp4 or .y4m; populations as .csv"),
             {"scale", "N|1/N", "Pixels a cell in a picture or a film (default: fitted)"},
             {"view", "X0,Y0,X1,Y1", "The cells in a picture or a film (default: all)"},
             {"every", "N", "Generations between frames or rows (default: at most 300 frames, every row)"},
             {"fps", "F", "Frames a second (default 25)"},
             {"checkpoint", "FILE", "Go on from there, and save there (.rle or .mc) at intervals and on Ctrl-C"},
             {"checkpoint-every", "T", "Seconds between checkpoints (default 60)"},
         }),

         run_life});
}

}  // namespace lockstep::jobs
