#pragma once
// What `lockstep life` takes from Catagolue's world: apgcodes, apgsearch's soups, and `analyze`.

#include "io/input_file.hpp"
#include "jobs/arguments.hpp"
#include "jobs/json.hpp"
#include "life/analysis/analysis.hpp"

namespace lockstep::jobs {

/// The file that PATTERN names, or else the word itself if that is an apgcode. `word` outlives the result.
io::InputFile open_pattern(const FrontEnd& front_end, const std::string& word);

/// The soup of `hash-soup`, if that is given.
std::optional<life::Pattern> read_hash_soup(const Arguments& arguments, const life::Overrides& overrides);

/// Adds its keys to `json`, and returns its lines of text.
std::string report_analysis(const life::analysis::Analysis& analysis, Json& json);

}  // namespace lockstep::jobs
