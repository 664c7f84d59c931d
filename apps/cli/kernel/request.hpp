#pragma once
// The options of `lockstep kernel`, read.

#include "array/raw/arguments.hpp"
#include "jobs/arguments.hpp"

namespace lockstep::cli {

namespace raw = array::raw;

struct KernelRequest {
    explicit KernelRequest(const jobs::Arguments& arguments);

    raw::Source source;
    /// One for each combination of the values of -D.
    struct Variant {
        raw::BuildOptions build;
        std::string label;  ///< "TILE=16", for the macros that have several values
    };
    std::vector<Variant> variants;
    raw::Sides global;
    std::vector<raw::Sides> groups;  ///< empty if the user leaves the choice
    std::vector<raw::Given> values;
    std::vector<std::string> saved_names, saved_paths;
    array::Inputs expected;
    std::uint64_t ulps;
    std::optional<std::uint32_t> repeats;
};

/// FILE with its includes.
raw::Source read_kernel_source(const jobs::Arguments& arguments);

}  // namespace lockstep::cli
