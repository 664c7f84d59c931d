#pragma once

#include "jobs/arguments.hpp"
#include "life/formats/annotations.hpp"
#include "life/formats/job_record.hpp"

namespace lockstep::jobs {

/// What `lockstep life` knows of its PATTERN besides the cells, so that no output loses a part of it.
class LifeInput {
public:
    /// Reads PATTERN, which may be an apgcode.
    life::Pattern read(const FrontEnd& front_end, const std::string& word, const life::Overrides& overrides,
                       std::vector<std::string>& warnings);

    [[nodiscard]] bool is_file(const std::filesystem::path& path) const;
    /// Of a PATTERN that is a checkpoint.
    [[nodiscard]] const std::optional<life::JobRecord>& record() const { return record_; }

    /// Throws InputError if `output` would replace the pattern's or the rule's file, and not hold all that it does.
    /// `format` is an extension, and the job runs `automaton`.
    void check_output(const std::filesystem::path& output, std::string_view format,
                      const life::Automaton& automaton) const;
    /// The pattern's comments if `output` replaces its file, and else none.
    [[nodiscard]] std::vector<std::string> comments_for(const std::filesystem::path& output) const;

private:
    /// What such an output would lack. Empty if nothing.
    [[nodiscard]] std::string loss(std::string_view format, const life::Automaton& automaton) const;

    std::filesystem::path path_;  ///< empty for a soup
    life::Annotations annotations_;
    std::optional<life::JobRecord> record_;
};

/// What a file of that extension cannot say about `automaton`: "the rule B36/S23". Empty if it reads back as that.
std::string left_out_by(std::string_view format, const life::Automaton& automaton);

}  // namespace lockstep::jobs
