#pragma once
// What `lockstep life` takes from Catagolue's world: apgcodes, apgsearch's soups, and --analyze.

#include "cli/arguments.hpp"
#include "cli/json.hpp"
#include "io/input_file.hpp"
#include "life/analysis/analysis.hpp"

namespace lockstep::cli {

/// The file that PATTERN names, or else the word itself if that is an apgcode. `word` outlives the result.
io::InputFile open_pattern(const std::string& word);

/// The soup of --hash-soup, if that is given.
std::optional<life::Pattern> read_hash_soup(const Arguments& arguments, const life::Overrides& overrides);

/// Adds its keys to `json`, and returns its lines of text.
std::string report_analysis(const life::analysis::Analysis& analysis, Json& json);

}  // namespace lockstep::cli
