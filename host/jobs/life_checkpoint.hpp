#pragma once

#include "io/file_lock.hpp"
#include "jobs/life_input.hpp"
#include "life/life.hpp"

namespace lockstep::jobs {

/// The `checkpoint` of `lockstep life`. A job goes on from its own, and replaces no other file but its PATTERN.
class LifeCheckpoint {
public:
    /// The generations that the command line asks for, of a pattern in that generation.
    using Length = std::function<std::uint64_t(std::uint64_t first)>;

    /// Locks the file. `input` is read after this, and outlives it.
    LifeCheckpoint(const Arguments& arguments, const LifeInput& input);

    /// Turns the job into what is left of it, and has it saved. `records` says that an output shows the whole run.
    void resume(life::Start& start, life::Request& request, const Length& length, bool records);

    /// How many of the job's generations came from the file.
    [[nodiscard]] std::uint64_t resumed_generations() const { return resumed_generations_; }

    /// For an output of the last generation that takes the checkpoint's place. Nothing for any other.
    [[nodiscard]] std::optional<std::vector<std::string>> comments_for(const std::filesystem::path& output) const;

    /// Call it once the outputs are written.
    void finish(life::Universe& end) const;
    /// Takes back what this run has saved, since its cells are wrong.
    void roll_back() const;

private:
    struct Saved {
        life::Pattern pattern;
        std::vector<std::string> comments;
    };

    void resume_in_place(const life::Start& start, life::Request& request, const Length& length, bool records);
    void resume_from_file(life::Start& start, life::Request& request, bool records);
    [[nodiscard]] std::vector<std::string> comments(const life::JobRecord* record) const;
    void save(const life::Snapshot& pattern, std::span<const std::uint64_t> earlier);
    void write(const life::Snapshot& pattern, std::span<const std::string> comments) const;

    FrontEnd& front_end_;
    const LifeInput& input_;
    std::string path_;
    io::FileLock lock_;
    double every_seconds_;
    bool verifies_, has_fixed_end_, is_output_;
    bool is_in_place_ = false;  ///< the file is the job's PATTERN too
    bool needs_record_ = true;
    life::JobRecord record_;
    std::uint64_t resumed_generations_ = 0;
    std::uint64_t found_generation_ = 0;       ///< of the job's own checkpoint, as this run found it
    std::optional<Saved> found_;               ///< only when verifying
    std::vector<std::string> found_comments_;  ///< that are no part of the record
};

}  // namespace lockstep::jobs
