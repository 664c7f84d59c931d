#include "jobs/life_input.hpp"

#include "io/error.hpp"
#include "io/output_file.hpp"
#include "io/text.hpp"
#include "jobs/life_analysis.hpp"
#include "life/formats/read.hpp"
#include "life/rules/rule_file.hpp"

#include <fmt/format.h>

namespace lockstep::jobs {
namespace {

std::string grid_in_words(const life::Grid& grid) {
    return grid.is_plane() ? "the unbounded plane" : "the grid " + grid.suffix();
}

/// Whether `spelling` names that rule. One that names no known rule does not.
bool spells(std::string_view spelling, const life::Rule& rule) {
    try {
        return life::parse_rule(spelling, {}, rule.file.get()).name == rule.name;
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace

std::string left_out_by(std::string_view format, const life::Automaton& automaton) {
    const auto& [rule, grid] = automaton;
    std::vector<std::string> parts;
    if (format == "cells") {
        if (rule.file && rule.file->is_inline()) parts.push_back("the inline rule " + rule.name);
        if (!grid.is_plane()) parts.push_back(grid_in_words(grid));
    } else if (format == "npy") {
        if (rule.name != "B3/S23") parts.push_back("the rule " + rule.name);
        if (!grid.is_finite() || grid != life::Grid{grid.width, grid.height, life::Grid::Edges::joined})
            parts.push_back(grid_in_words(grid));
    }
    return fmt::format("{}", fmt::join(parts, " or "));
}

life::Pattern LifeInput::read(const FrontEnd& front_end, const std::string& word, const life::Overrides& overrides,
                              std::vector<std::string>& warnings) {
    path_ = word == "-" && !front_end.input ? os::File::standard_input_path().string() : word;
    io::InputFile file = open_pattern(front_end, word);
    life::Pattern pattern = life::read_pattern(file, overrides, warnings, annotations_);
    record_ = life::take_job_record(file.name(), annotations_.comments);
    if (record_ && annotations_.lacks_closing_mark)
        throw input_error("{} is a checkpoint that is cut short: it has no closing !", file.name());
    return pattern;
}

bool LifeInput::is_file(const std::filesystem::path& path) const {
    std::error_code absent;
    return std::filesystem::is_regular_file(path_, absent) && io::is_same_file(path_, path);
}

std::string LifeInput::loss(std::string_view format, const life::Automaton& automaton) const {
    using Format = life::Annotations::Format;
    if (format != "rle" && format != "mc" && !(format == "cells" && annotations_.format == Format::plaintext) &&
        !(format == "npy" && annotations_.format == Format::array))
        return format == "cells" || format == "npy" ? "its rule, grid, position and generation" : "its cells";
    if (annotations_.has_timeline) return "its timeline";
    if (annotations_.has_inline_rule && !(automaton.rule.file && automaton.rule.file->is_inline()))
        return "its inline rule";
    const std::string_view own = annotations_.rule;
    const std::size_t colon = own.find(':');
    if (const auto rule = io::trim(own.substr(0, colon)); !rule.empty() && !spells(rule, automaton.rule))
        return "its rule " + io::printable(rule);
    const life::Grid grid =
        colon == std::string_view::npos ? annotations_.grid : life::parse_grid(own.substr(colon + 1));
    // An array gives the sides of a grid, and not its edges.
    const bool is_kept = format == "npy" ? grid.width == automaton.grid.width && grid.height == automaton.grid.height
                                         : grid == automaton.grid && format != "cells";
    return grid.is_plane() || is_kept ? "" : "its grid " + grid.suffix();
}

void LifeInput::check_output(const std::filesystem::path& output, std::string_view format,
                             const life::Automaton& automaton) const {
    if (const auto& rule = automaton.rule.file; rule && !rule->is_inline() && io::is_same_file(rule->path, output))
        throw input_error("'{}' is the file of the rule {}, which would be lost; write to another name",
                          output.string(), automaton.rule.name);
    if (!is_file(output)) return;
    if (const std::string lost = loss(format, automaton); !lost.empty())
        throw input_error("'{}' is the pattern's own file, and replacing it would lose {}; write to another name",
                          output.string(), lost);
}

std::vector<std::string> LifeInput::comments_for(const std::filesystem::path& output) const {
    return is_file(output) ? annotations_.comments : std::vector<std::string>();
}

}  // namespace lockstep::jobs
