#pragma once

#include "jobs/arguments.hpp"
#include "jobs/outputs.hpp"
#include "life/life.hpp"
#include "life/recorders.hpp"

namespace lockstep::jobs {

/// The output files of `lockstep life`, and the options that shape them.
class LifeFiles {
public:
    explicit LifeFiles(const Arguments& arguments);

    /// Gives the comments of the output with that name.
    using Commenter = std::function<std::vector<std::string>(const std::filesystem::path&)>;

    Outputs& outputs() { return outputs_; }
    /// Whether a film or a table follows the run.
    [[nodiscard]] bool records() const { return has_film() || outputs_.has("csv"); }

    /// Unless `view` says otherwise, the picture shows these cells, if there are any, and not all.
    void frame_picture(const std::optional<life::Box>& cells) { pictured_ = cells; }

    /// Adds to `request` what the files that follow the run need. To frame a film on an infinite grid, this runs the
    /// pattern once beforehand.
    void prepare(const life::Start& start, life::Request& request, const runtime::Execution& execution);

    /// Fills the films now, with `period` generations from `first` generations after the start, so that they loop. They
    /// then do not follow the run.
    std::optional<runtime::Verification> film_one_period(const life::Start& start, std::uint64_t first,
                                                         std::uint64_t period, const runtime::Execution& execution);

    /// Writes the files of the last generation, and ends the others.
    void finish(life::Universe& end, const Commenter& comments_for);

private:
    void prepare_films(const life::Start& start, life::Request& request, std::optional<life::Box> view,
                       const runtime::Execution& execution);
    void write(const life::Snapshot& end, const Commenter& comments_for);
    [[nodiscard]] bool has_film() const;
    [[nodiscard]] std::optional<life::Box> fixed_view(const life::Grid& grid) const;

    Outputs outputs_;
    std::optional<life::Scale> scale_;
    std::optional<life::Box> view_, pictured_;
    std::optional<std::uint64_t> every_;
    double fps_;
    std::vector<std::unique_ptr<life::Recorder>> recorders_;
};

}  // namespace lockstep::jobs
