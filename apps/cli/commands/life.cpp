#include "life/life.hpp"
#include "cli/figures.hpp"
#include "cli/interrupts.hpp"
#include "cli/life_analysis.hpp"
#include "cli/life_files.hpp"
#include "cli/session.hpp"
#include "io/text.hpp"
#include "life/formats/read.hpp"
#include "life/formats/write.hpp"
#include "life/hashlife/engine.hpp"
#include "life/rules/rule_file.hpp"
#include "lockstep/error.hpp"

#include <fmt/format.h>

namespace lockstep::cli {
namespace {

constexpr std::uint64_t standard_stability_limit = 100'000;

life::Overrides read_overrides(const Arguments& arguments) {
    life::Overrides overrides{.rule = arguments.text("--rule"),
                              .wrap = arguments.choice<bool>("--edges", {{"wrap", true}, {"dead", false}})};
    if (io::lower_case(arguments.text("--grid").value_or("")) == "plane")
        overrides.size = {0, 0};
    else if (const auto size = arguments.size("--grid"))
        overrides.size = {(*size)[0], (*size)[1]};
    overrides.rule_folders = arguments.folders("--rules");
    if (const std::filesystem::path pattern = arguments.text("PATTERN").value_or("-"); pattern != "-")
        overrides.rule_folders.insert(overrides.rule_folders.begin(),
                                      pattern.has_parent_path() ? pattern.parent_path() : ".");
    return overrides;
}

std::optional<life::Soup> read_soup(const Arguments& arguments) {
    arguments.exclude("PATTERN", "--soup");
    const auto size = arguments.size("--soup");
    for (const char* option : {"--density", "--seed"}) arguments.only_with(option, size.has_value(), "--soup");
    if (size)
        return life::Soup{(*size)[0], (*size)[1], arguments.real("--density").value_or(0.5),
                          arguments.count("--seed").value_or(0)};
    if (!arguments.has("PATTERN") && !arguments.has("--hash-soup"))
        throw InputError("life needs a pattern file (or - for standard input), an apgcode or --soup WxH");
    return std::nullopt;
}

life::Algorithm read_algorithm(const Arguments& arguments) {
    using Kind = life::Algorithm::Kind;
    const auto kind = arguments.choice<Kind>(
        "--algorithm", {{"auto", Kind::automatic}, {"cells", Kind::cells}, {"hashlife", Kind::hashlife}});
    // Whoever chooses a shape for the kernels wants them to run.
    return {kind.value_or(arguments.has("--kernel-shape") ? Kind::cells : Kind::automatic),
            arguments.bytes("--memory")};
}

std::uint64_t read_generations(const Arguments& arguments, std::uint64_t first) {
    arguments.exclude("--generations", "--to-generation");
    if (const auto count = arguments.count("--generations")) return *count;
    if (const auto last = arguments.count("--to-generation")) {
        if (*last < first)
            arguments.reject("--to-generation", fmt::format("at least {}, the pattern's own generation", first));
        return *last - first;
    }
    if (arguments.has("--until-stable")) return standard_stability_limit;
    if (arguments.has("--analyze")) return life::analysis::Analysis::standard_generations;
    throw InputError("say how far to run: --generations N, --to-generation G, --until-stable or --analyze");
}

std::string shell_word(const std::string& word) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+,./:";
    if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) return word;
    return fmt::format("'{}'", fmt::join(io::split(word, '\''), "'\\''"));
}

/// The same job, from the checkpoint on.
std::string resuming_command(const Arguments& arguments, const life::Rule& rule, std::uint64_t last_generation) {
    std::string command = fmt::format("lockstep life {} --to-generation {}",
                                      shell_word(*arguments.text("--checkpoint")), last_generation);
    for (const char* flag : {"--until-stable", "--verify", "--json", "--quiet"}) {
        if (arguments.has(flag)) command += fmt::format(" {}", flag);
    }
    for (const char* option : {"--checkpoint", "--checkpoint-every", "--output", "--scale", "--view", "--every",
                               "--fps", "--device", "--kernel-shape", "--algorithm", "--memory"}) {
        for (const std::string& value : arguments.all(option))
            command += fmt::format(" {} {}", option, shell_word(value));
    }
    if (rule.file) command += " --rules " + shell_word(rule.file->path.parent_path().string());
    return command;
}

life::Checkpoints read_checkpoints(const Arguments& arguments, const life::Rule& rule, std::uint64_t last_generation) {
    const auto path = arguments.text("--checkpoint");
    arguments.only_with("--checkpoint-every", path.has_value(), "--checkpoint");
    if (!path) return {};
    const double seconds = arguments.seconds("--checkpoint-every").value_or(life::Checkpoints().every_seconds);
    const io::OutputFile writable(*path);
    return {seconds, [path = *path,
                      command = resuming_command(arguments, rule, last_generation)](const life::Snapshot& pattern) {
                io::OutputFile file(path);
                if (io::lower_case(path).ends_with(".mc") || life::is_best_as_macrocell(pattern))
                    life::write_macrocell(file, pattern);
                else
                    life::write_rle(file, pattern);
                file.commit();
                if (interrupted())
                    fmt::print(stderr, "saved generation {}; go on with: {}\n", pattern.generation, command);
            }};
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

Exit report(Session& session, Outputs& outputs, const life::Request& request, life::Result& result, std::uint64_t first,
            const std::optional<life::analysis::Analysis>& analysis) {
    life::Universe& end = result.universe;
    const life::Grid& grid = end.automaton().grid;
    const auto [population, box] = end.count();
    const std::uint64_t run = end.generation() - first, hashed = end.hashed_generations();
    const bool mostly_hashed = run == 0 ? end.is_hashing() : hashed > run / 2;
    Json json{{"generation", end.generation()},
              {"population", population >> 63 == 0 ? Json(static_cast<std::uint64_t>(population))
                                                   : Json(fmt::format("{}", population))},
              {"bounding_box", box ? Json{box->x0, box->y0, box->x1, box->y1} : Json()},
              {"rule", end.automaton().name()},
              {"algorithm", mostly_hashed ? "hashlife" : "cells"}};
    std::string text = fmt::format(
        "generation {} of {}: population {}{}\n", end.generation(), end.automaton().name(), io::with_commas(population),
        box ? fmt::format(", from ({}, {}) to ({}, {})", box->x0, box->y0, box->x1, box->y1) : "");
    if (const auto& file = end.automaton().rule.file)
        json["rule_file"] = std::filesystem::absolute(file->path).string();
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
    if (analysis) whole.compute_seconds += analysis->seconds;
    const double seconds = whole.compute_seconds;
    text += grid.is_finite() ? speed(generations * static_cast<double>(grid.width * grid.height), "cells", seconds)
                             : speed(generations, "generations", seconds);
    if (hashed == run && mostly_hashed)
        session.name_the_place("the host, by HashLife");
    else if (hashed != 0)
        session.name_the_place(fmt::format("{}, and for {} on the host by HashLife", session.device_name(),
                                           io::counted(hashed, "generation")));
    return session.finish(whole, outputs, std::move(json), std::move(text));
}

Exit run_life(const Arguments& arguments) {
    const life::Overrides overrides = read_overrides(arguments);
    const auto soup = read_soup(arguments);
    const life::Algorithm algorithm = read_algorithm(arguments);
    for (const char* other : {"--until-stable", "--checkpoint"}) arguments.exclude("--analyze", other);
    LifeFiles files(arguments);
    std::vector<std::string> doubts;
    life::Start start = [&]() -> life::Start {
        if (auto hashed = read_hash_soup(arguments, overrides)) return std::move(*hashed);
        if (soup) return {*soup, overrides};
        io::InputFile file = open_pattern(arguments.all("PATTERN").front());
        return life::read_pattern(file, overrides, doubts);
    }();
    start.pattern.validate();
    start.algorithm = algorithm;
    const std::uint64_t first = start.pattern.generation;
    life::Request request{.until_stable = arguments.has("--until-stable")};
    request.generations = read_generations(arguments, first);
    request.checkpoints = read_checkpoints(arguments, start.pattern.automaton.rule, first + request.generations);

    const bool may_need_no_device = !soup && life::hashlife::may_hash(algorithm, start.pattern.automaton, {});
    Session session(arguments, {}, may_need_no_device ? Session::Opening::deferred : Session::Opening::at_once);
    for (const std::string& doubt : doubts) session.warn(doubt);
    warn_of_background(session, start.pattern.automaton, first);
    const SavingTime saving(arguments.has("--checkpoint"));
    std::optional<life::analysis::Analysis> analysis;
    if (arguments.has("--analyze")) {
        analysis = life::analysis::analyze(start, request.generations, session.execution().progress);
        request.generations = analysis->generation - first;
        files.frame_picture(analysis->ash);
    }
    files.prepare(start, request, session.execution());
    life::Result result = life::run(std::move(start), request, session.execution());
    files.finish(result.universe);
    return report(session, files.outputs(), request, result, first, analysis);
}

}  // namespace

Command life_command() {
    return splittable(
        {"life",
         "Run Conway's Life, or a rule like it",
         with_job_options({
             {"PATTERN", "",
              "RLE, plaintext, Life 1.05 or 1.06, macrocell, MCell or .npy; an apgcode; - for standard input"},
             {"--soup", "WxH", "Start from random cells, on a torus of that size"},
             {"--density", "D", "The soup's share of live cells (default 0.5)"},
             {"--seed", "S", "The soup's seed (default 0)"},
             {"--hash-soup", "TEXT", "Start from a census's soup: its seed, followed by its number"},
             {"--symmetry", "NAME", "That soup's symmetry (default C1)"},
             {"--generations", "N", "Run this many generations, such as 1000 or 2^40"},
             {"--to-generation", "G", "Run up to this generation"},
             {"--until-stable", "", "Stop when a generation repeats (by default within 100000)"},
             {"--analyze", "", "Run until it settles (by default within 100000), and name what is left"},
             {"--rule", "RULE", "Such as B36/S23, 345/2/4, WireWorld or B3/S23:T64,64 (default: the pattern's)"},
             {"--rules", "DIR", "A folder of .rule files, besides the pattern's and Golly's",
              Option::Times::repeatable},
             {"--grid", "WxH|plane", "A bounded grid, or the unbounded plane"},
             {"--edges", "wrap|dead", "Of a bounded grid (default wrap)"},
             {"--algorithm", "auto|cells|hashlife", "On the device or by hashing (default: whichever is faster)"},
             {"--memory", "SIZE", "The most for HashLife, such as 500M or 4G (default: a quarter of the machine's)"},
             output_option(
                 "Cells as .rle, .mc, .cells or .npy; a .png; a film as .gif, .mp4 or .y4m; populations as .csv"),
             {"--scale", "N|1/N", "Pixels a cell in a picture or a film (default: fitted)"},
             {"--view", "X0,Y0,X1,Y1", "The cells in a picture or a film (default: all)"},
             {"--every", "N", "Generations between frames or rows (default: at most 300 frames, every row)"},
             {"--fps", "F", "Frames a second (default 25)"},
             {"--checkpoint", "FILE", "Save the pattern there (.rle or .mc) at intervals, on Ctrl-C and at the end"},
             {"--checkpoint-every", "T", "Seconds between checkpoints (default 60)"},
         }),
         {"--soup 1024x1024 --density 0.37 --generations 1000 -o soup.png",
          "--soup 200x200 --rule 345/2/4 --generations 300 -o star-wars.gif",
          "--soup 64x64 --until-stable -o population.csv", "--hash-soup k_mine17 --analyze -o ash.png"},
         run_life});
}

}  // namespace lockstep::cli
