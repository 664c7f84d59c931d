#pragma once
// A checkpoint is a pattern file whose comments say which job it is of.

#include "life/cycle_finder.hpp"
#include "life/universe.hpp"

namespace lockstep::life {

struct JobRecord {
    std::string job;                    ///< what `job_digest` gave
    std::uint64_t first = 0, last = 0;  ///< the generations that the job starts from, and is to reach
    std::uint64_t saved = 0;            ///< the generation of the file's cells
    Fingerprints earlier;               ///< from `first` up to `saved`, if the job looks for a cycle

    [[nodiscard]] std::vector<std::string> comments() const;
};

/// Removes a record from a file's comments. Throws InputError, with `name`, if it is damaged or of a later version.
std::optional<JobRecord> take_job_record(std::string_view name, std::vector<std::string>& comments);

/// A digest that tells a job from jobs with other results: by its rule, its grid, whether it looks for a cycle, and its
/// `start`. `start` is null for a job that saves over its own pattern, and so cannot show it again.
std::string job_digest(const Automaton& automaton, bool until_stable, const Start* start);

}  // namespace lockstep::life
