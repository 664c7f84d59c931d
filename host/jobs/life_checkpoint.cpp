#include "jobs/life_checkpoint.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "life/formats/write.hpp"

#include <algorithm>

namespace lockstep::jobs {
namespace {

/// Whether the file still has the cells that the record was written with, as far as that tells.
bool describes(const life::JobRecord& record, const life::Pattern& pattern, bool until_stable) {
    return record.saved == pattern.generation &&
           record.earlier.size() == (until_stable ? record.saved - record.first : 0);
}

bool has_repeated(const life::JobRecord& record, life::Pattern pattern) {
    pattern.expand();
    return life::CycleFinder(pattern.automaton, record.earlier).note(pattern.cells, pattern.generation).has_value();
}

}  // namespace

LifeCheckpoint::LifeCheckpoint(const Arguments& arguments, const LifeInput& input)
    : front_end_(arguments.front_end), input_(input), path_(arguments.all("checkpoint").front()), lock_(path_),
      every_seconds_(arguments.seconds("checkpoint-every").value_or(life::Checkpoints().every_seconds)),
      verifies_(arguments.has("verify")), has_fixed_end_(arguments.has("to-generation")),
      is_output_(std::ranges::count(arguments.all("output"), path_) != 0) {
    const io::OutputFile writable(path_);
}

void LifeCheckpoint::resume(life::Start& start, life::Request& request, const Length& length, bool records) {
    const life::Pattern& pattern = start.pattern;
    input_.check_output(path_, "rle", pattern.automaton);
    pattern.check_generations(request.generations);
    is_in_place_ = input_.is_file(path_);
    record_ = {life::job_digest(pattern.automaton, request.until_stable, is_in_place_ ? nullptr : &start),
               pattern.generation, pattern.generation + request.generations};
    std::error_code absent;
    if (is_in_place_)
        resume_in_place(start, request, length, records);
    else if (std::filesystem::is_regular_file(path_, absent) && !std::filesystem::is_empty(path_, absent))
        resume_from_file(start, request, records);
    resumed_generations_ = pattern.generation - record_.first;
    request.generations = record_.last - pattern.generation;
    request.checkpoints = {every_seconds_, [this](const life::Snapshot& now, auto earlier) { save(now, earlier); }};
}

/// The pattern is the start of a new job, unless this very command was interrupted in it.
void LifeCheckpoint::resume_in_place(const life::Start& start, life::Request& request, const Length& length,
                                     bool records) {
    const auto& found = input_.record();
    needs_record_ = !has_fixed_end_ || request.until_stable || records;
    found_comments_ = input_.comments_for(path_);
    if (verifies_) found_ = {start.pattern, comments(found ? &*found : nullptr)};
    if (!found || found->job != record_.job || !describes(*found, start.pattern, request.until_stable) ||
        length(found->first) != found->last - found->first)
        return;
    if (records && found->saved != found->first) {
        throw input_error("a film or a table would lack the generations from {} on, since {} has been saved over at "
                          "generation {}; drop that output, or name another [:checkpoint:] to start it there",
                          found->first, path_, found->saved);
    }
    record_ = *found;
    request.earlier = found->earlier;
}

void LifeCheckpoint::resume_from_file(life::Start& start, life::Request& request, bool records) {
    const life::Automaton& automaton = start.pattern.automaton;
    LifeInput file;
    std::vector<std::string> unused;
    life::Pattern saved;
    try {
        saved = file.read(front_end_, std::filesystem::absolute(path_).string(), {.rule_at_hand = automaton.rule.file},
                          unused);
    } catch (const InputError& error) {
        throw input_error("{} is not this job's checkpoint ({}); remove it, or name another file", path_,
                          message_of(error));
    }
    const auto& found = file.record();
    if (!found || found->job != record_.job || saved.automaton.name() != automaton.name() ||
        !describes(*found, saved, request.until_stable)) {
        throw input_error("{} is {}; remove it or name another file, or to go on from its generation {}, start from it "
                          "as the [:PATTERN:]",
                          path_,
                          found ? "the checkpoint of another job" : "a pattern that does not say which job it is of",
                          saved.generation);
    }
    if (found->saved > record_.last) {
        throw input_error("{} is at generation {} already; ask for at least that, or name another file", path_,
                          found->saved);
    }
    saved.automaton = automaton;
    found_generation_ = found->saved;
    found_comments_ = file.comments_for(path_);
    record_.saved = found->saved;
    record_.earlier = found->earlier;
    if (verifies_) found_ = {saved, comments(&*found)};
    // The frames and rows of an interrupted run are gone, and a finished run would leave nothing to verify.
    if (records ||
        (verifies_ && (found->saved == record_.last || (request.until_stable && has_repeated(*found, saved)))))
        return;
    start = {std::move(saved), start.algorithm};
    request.earlier = found->earlier;
}

std::vector<std::string> LifeCheckpoint::comments(const life::JobRecord* record) const {
    std::vector<std::string> lines = found_comments_;
    if (record != nullptr) std::ranges::move(record->comments(), std::back_inserter(lines));
    return lines;
}

std::optional<std::vector<std::string>> LifeCheckpoint::comments_for(const std::filesystem::path& output) const {
    if (output != path_) return std::nullopt;
    return comments(is_in_place_ ? nullptr : &record_);
}

void LifeCheckpoint::save(const life::Snapshot& pattern, std::span<const std::uint64_t> earlier) {
    // A run that starts again does not set its checkpoint back.
    if (pattern.generation >= found_generation_) {
        record_.saved = pattern.generation;
        record_.earlier.assign(earlier.begin(), earlier.end());
        write(pattern, comments(needs_record_ ? &record_ : nullptr));
    }
    front_end_.advise_on_interrupt(fmt::format("saved generation {}; run the same command to go on", record_.saved));
}

void LifeCheckpoint::write(const life::Snapshot& pattern, std::span<const std::string> comments) const {
    io::OutputFile file(path_);
    if (io::lower_case(path_).ends_with(".mc") || life::is_best_as_macrocell(pattern))
        life::write_macrocell(file, pattern, comments);
    else
        life::write_rle(file, pattern, comments);
    file.commit();
}

/// Without its record, the same command runs the pattern further, as it does any other.
void LifeCheckpoint::finish(life::Universe& end) const {
    if (is_in_place_ && needs_record_ && !is_output_) write(end.snapshot(), comments(nullptr));
}

void LifeCheckpoint::roll_back() const {
    if (found_) return write(found_->pattern, found_->comments);
    std::error_code absent;
    if (std::filesystem::is_regular_file(path_, absent)) std::filesystem::remove(io::resolved(path_), absent);
}

}  // namespace lockstep::jobs
