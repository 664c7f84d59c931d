#include "jobs/life_files.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "life/formats/write.hpp"
#include "runtime/arithmetic.hpp"

namespace lockstep::jobs {
namespace {

using life::Box;

constexpr std::uint64_t standard_frames = 300;
constexpr std::int64_t picture_side = 2048;
constexpr std::int64_t film_side = 1024;

std::optional<life::Scale> read_scale(const Arguments& arguments) {
    const auto text = arguments.text("scale");
    if (!text) return std::nullopt;
    const bool shrinks = text->starts_with("1/");
    const auto factor = io::to_count(text->substr(shrinks ? 2 : 0));
    if (!factor || *factor < 1 || *factor > std::uint64_t{1} << 61)
        arguments.reject("scale", "whole pixels a cell, such as 4, or 1/N for N cells a pixel");
    const auto value = static_cast<std::int64_t>(*factor);
    return shrinks ? life::Scale{1, value} : life::Scale{value, 1};
}

std::optional<Box> read_view(const Arguments& arguments) {
    const auto text = arguments.text("view");
    if (!text) return std::nullopt;
    const auto parts = io::split(*text, ',');
    std::vector<std::int64_t> edges;
    for (const std::string_view part : parts) {
        const auto edge = io::to_integer<std::int64_t>(io::trim(part));
        if (edge && *edge >= -life::Cells::max_coordinate && *edge <= life::Cells::max_coordinate)
            edges.push_back(*edge);
    }
    if (parts.size() != 4 || edges.size() != 4 || edges[0] > edges[2] || edges[1] > edges[3])
        arguments.reject("view", "X0,Y0,X1,Y1: the top left cell, then the bottom right one");
    return Box{edges[0], edges[1], edges[2], edges[3]};
}

/// An RLE or a macrocell output can hold all that the last checkpoint does, so one name may be given for both.
void check_checkpoint(const Arguments& arguments) {
    const auto checkpoint = arguments.text("checkpoint");
    if (!checkpoint) return;
    for (const std::string& output : arguments.all("output")) {
        const std::string name = io::lower_case(output);
        if (output != *checkpoint || !(name.ends_with(".rle") || name.ends_with(".mc")))
            check_distinct(std::array{output, *checkpoint});
    }
}

/// A little space around what a pattern occupies.
Box framed(const std::optional<Box>& occupied) {
    const Box box = occupied.value_or(Box{});
    const std::int64_t margin = 2 + std::max(box.width(), box.height()) / 50;
    return box.grown(margin, margin);
}

struct TrialRun {
    std::optional<Box> occupied;
    std::uint64_t generations = 0;
};

TrialRun run_without_drawing(const life::Start& start, life::Request request, std::uint64_t every,
                             const runtime::Execution& execution) {
    TrialRun found;
    const auto widen = [&](life::Universe& now) {
        if (const auto box = now.count().box) found.occupied = box->joined(found.occupied.value_or(*box));
        found.generations = now.generation() - start.pattern.generation;
    };
    request.checkpoints = {};
    request.observers = {{request.until_stable ? 1 : every, widen}};
    life::run(start, request, execution.unverified(execution.progress));
    return found;
}

}  // namespace

LifeFiles::LifeFiles(const Arguments& arguments)
    : outputs_(arguments, {"rle", "mc", "cells", "npy", "png", "gif", "mp4", "y4m", "csv"}),
      scale_(read_scale(arguments)), view_(read_view(arguments)), every_(arguments.count("every")),
      fps_(arguments.real("fps").value_or(25)) {
    check_checkpoint(arguments);
    if (fps_ < 0.01 || fps_ > 240) arguments.reject("fps", "from 0.01 to 240");
    if (every_ == 0U) arguments.reject("every", "at least 1");
    for (const char* option : {"scale", "view"})
        arguments.only_with(option, has_film() || outputs_.has("png"),
                            "a picture or a film: [:output=FILE.png:], .gif, .mp4 or .y4m");
    arguments.only_with("fps", has_film(), "a film: [:output=FILE.gif:], .mp4 or .y4m");
    arguments.only_with("every", records(), "a film or a table: [:output=FILE.gif:], .mp4, .y4m or .csv");
}

bool LifeFiles::has_film() const {
    return outputs_.has("gif") || outputs_.has("mp4") || outputs_.has("y4m");
}

std::optional<Box> LifeFiles::fixed_view(const life::Grid& grid) const {
    return view_ || !grid.is_finite() ? view_ : grid.box();
}

void LifeFiles::prepare(const life::Start& start, life::Request& request, const runtime::Execution& execution) {
    const life::Rule& rule = start.pattern.automaton.rule;
    if (outputs_.has("cells") && rule.states > 2)
        throw input_error("plaintext (.cells) holds only two states; write .rle instead");
    const auto view = fixed_view(start.pattern.automaton.grid);
    // A picture that is too large is refused now, and not after the run.
    if (view && outputs_.has("png")) static_cast<void>(life::Camera(*view, rule, scale_, picture_side));

    for (auto& [format, file] : outputs_) {
        if (format == "npy" && start.pattern.automaton.grid.is_finite())
            life::check_room_for_rows(file, start.pattern.automaton.grid.box());
    }
    if (has_film() && recorders_.empty()) prepare_films(start, request, view, execution);
    // The tables come last, or a film's trial run would fill them too.
    for (auto& [format, file] : outputs_) {
        if (format != "csv") continue;
        request.populations.every = every_.value_or(1);
        request.populations.all.push_back(life::record_population(file));
    }
}

std::optional<runtime::Verification> LifeFiles::film_one_period(const life::Start& start, std::uint64_t first,
                                                                std::uint64_t period,
                                                                const runtime::Execution& execution) {
    if (!has_film()) return std::nullopt;
    const life::Start cycle(life::run(start, {first}, execution.unverified(execution.progress)).universe.copy(),
                            start.algorithm);
    life::Request request{std::min(period - 1, cycle.pattern.generations_left())};
    prepare_films(cycle, request, view_ || !pictured_ ? view_ : framed(pictured_->grown(8, 8)), execution);
    return life::run(cycle, request, execution).verification;
}

void LifeFiles::prepare_films(const life::Start& start, life::Request& request, std::optional<Box> view,
                              const runtime::Execution& execution) {
    const life::Rule& rule = start.pattern.automaton.rule;
    const auto frame_step = [&](std::uint64_t generations) {
        return every_.value_or(std::max<std::uint64_t>(1, runtime::divide_up(generations, standard_frames)));
    };
    std::uint64_t step = frame_step(request.generations);
    if (!view || request.until_stable) {
        const TrialRun found = run_without_drawing(start, request, step, execution);
        view = view.value_or(framed(found.occupied));
        step = frame_step(found.generations);
    }
    for (auto& [format, file] : outputs_) {
        if (format == "gif" || format == "mp4" || format == "y4m") {
            using life::FilmFormat;
            const FilmFormat film = format == "gif"   ? FilmFormat::gif
                                    : format == "mp4" ? FilmFormat::mp4
                                                      : FilmFormat::y4m;
            recorders_.push_back(life::record_film(file, film, {*view, rule, scale_, film_side}, fps_));
            request.observers.push_back(
                {step, [&recorder = *recorders_.back()](life::Universe& now) { recorder.add(now); }});
        }
    }
}

void LifeFiles::finish(life::Universe& end, const Commenter& comments_for) {
    if (outputs_.has("rle") || outputs_.has("mc") || outputs_.has("cells") || outputs_.has("npy") ||
        outputs_.has("png"))
        write(end.snapshot(), comments_for);
    for (const auto& recorder : recorders_) recorder->finish();
}

void LifeFiles::write(const life::Snapshot& end, const Commenter& comments_for) {
    for (auto& [format, file] : outputs_) {
        if (format == "rle") life::write_rle(file, end, comments_for(file.path()));
        if (format == "mc") life::write_macrocell(file, end, comments_for(file.path()));
        if (format == "cells") life::write_plaintext(file, end, comments_for(file.path()));
        if (format == "npy") life::write_npy(file, end);
        if (format != "png") continue;
        const Box view = fixed_view(end.automaton.grid).value_or(framed(pictured_ ? pictured_ : end.cells->box()));
        life::Camera(view, end.automaton.rule, scale_, picture_side).write_png(file, *end.cells);
    }
}

}  // namespace lockstep::jobs
