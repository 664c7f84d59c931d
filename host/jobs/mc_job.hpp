#pragma once
// What `mc` is asked to do: by its arguments, a model file or a record.

#include "jobs/mc_record.hpp"

namespace lockstep::jobs {

/// A request, and the record that it repeats if it does.
struct McJob {
    montecarlo::CompiledRequest compiled;
    std::optional<Record> repeated;
    std::string note;  ///< for a record that was changed
};

McJob read_mc_job(const Arguments& arguments, bool exports_samples);

}  // namespace lockstep::jobs
