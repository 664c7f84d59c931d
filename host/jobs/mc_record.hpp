#pragma once
// The record of an `mc` job: its results, with all that made them. docs/uncertainty.md has the format.

#include "jobs/arguments.hpp"
#include "montecarlo/compiled_request.hpp"
#include "montecarlo/result.hpp"

namespace lockstep::jobs {

inline constexpr std::size_t max_record_bytes = 512 << 20;

/// Adds all that made a study to its `results`.
Json record_of(const montecarlo::CompiledRequest& compiled, const montecarlo::Study& study, const Json& results);

/// The element in which a report carries its record.
std::string record_element(const Json& record);

/// Whether a file is a record or a report, and so no model.
bool is_record(std::string_view contents);

/// A record that has been read. Its errors do not name its file.
class Record {
public:
    explicit Record(std::string_view contents);

    /// Its formula, variables, seed and options, as a front end would give them.
    [[nodiscard]] const Arguments::Values& values() const { return values_; }
    /// Adds its model file and its data, and where the clock ended it.
    void complete(montecarlo::Request& request, bool with_cutoffs) const;
    /// The first of the `results` that is not the record's to the bit, in words. Empty if there is none.
    [[nodiscard]] std::string difference_from(const Json& results) const;

private:
    nlohmann::json json_;  ///< of any depth, so no part of it is copied or printed unless it is a number or text
    Arguments::Values values_;
};

}  // namespace lockstep::jobs
