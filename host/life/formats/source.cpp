#include "life/formats/source.hpp"

#include "io/error.hpp"
#include "io/host_memory.hpp"
#include "life/rules/rule_file.hpp"

#include <algorithm>

namespace lockstep::life {

Source::Source(std::string_view name, std::string_view text, const Overrides& overrides,
               std::vector<std::string>& warnings, Annotations& annotations)
    : name_(name), text_(text), lines_(text), overrides_(overrides), warnings_(warnings), annotations_(annotations) {}

std::string_view Source::below() const {
    return {lines_.text().end(), text_.end()};
}

void Source::add_comment(std::string_view text) {
    text = io::trim(text);
    if (text.empty()) return;
    const bool is_marked = text.size() >= 2 && text[0] == '#' && made_of(text.substr(1, 1), "CcDNO") &&
                           (text.size() == 2 || io::is_space(text[2]));
    annotations_.comments.push_back(fmt::format("{}{}", is_marked ? "" : "#C ", text));
}

bool starts_rule_file(std::string_view line) {
    return line.starts_with("@RULE") && line.size() > 5 && io::is_space(line[5]);
}

void Source::set_inline_rule(std::string_view text, std::size_t lines_above) {
    const std::string_view words = io::trim(text.substr(5, text.find_first_of("#\r\n") - 5));
    const std::string name(words.substr(0, words.find_first_of(" \t")));
    if (name.empty()) return;
    if (annotations_.rule.empty() && !overrides_.rule) {
        throw input_error(
            "{}:{}: the file holds the rule {}, and its pattern names no rule; add the one to run, or give [:rule:]",
            name_, lines_above + 1, io::printable(name));
    }
    inline_rule_ = std::make_shared<RuleFile>(RuleFile{name_, std::string(lines_above, '\n').append(text), name});
    annotations_.has_inline_rule = true;
}

void Source::warn(std::string_view doubt) {
    warnings_.push_back(fmt::format("{}: {}", name_, doubt));
}

std::optional<std::string_view> Source::after(std::string_view keyword) const {
    if (io::lower_case(line().substr(0, keyword.size())) != io::lower_case(keyword)) return std::nullopt;
    return io::trim(line().substr(keyword.size()));
}

void Source::fail(std::string_view problem) const {
    throw input_error("{}:{}: {}", name_, lines_.number(), problem);
}

void Source::fail_at(const char* at, std::string_view problem) const {
    throw input_error("{}:{}:{}: {}", name_, lines_.number(), at - lines_.text().data() + 1, problem);
}

void Source::fail_unexpected(const char* at, std::string_view context) const {
    const std::string cause =
        overrides_.rule && !annotations_.rule.empty()
            ? fmt::format("; the file was written for the rule {}", io::printable(annotations_.rule))
            : "";
    fail_at(at, fmt::format("unexpected '{}' {}{}", io::printable({at, 1}), context, cause));
}

void Source::set_rule(std::string_view rule) {
    std::size_t remark = rule.find_first_of("(#;");
    if (remark != std::string_view::npos && io::lower_case(rule.substr(0, remark + 1)).ends_with(",n#"))
        remark = rule.find_first_of("(#;", remark + 1);  // a neighbourhood of Larger than Life
    if (remark != std::string_view::npos) add_comment(rule.substr(remark));
    rule = io::trim(rule.substr(0, remark));
    if (pattern_ && rule != annotations_.rule) fail("a rule after the cells have begun; move it above them");
    annotations_.rule = rule;
    rule_line_ = lines_.number();
}

void Source::set_generation(std::string_view digits) {
    const auto generation = io::to_integer<std::uint64_t>(digits);
    if (!generation)
        fail(fmt::format("the generation '{}' is not a whole number from 0 to 2^64", io::printable(digits)));
    generation_ = *generation;
    if (pattern_) pattern_->generation = generation_;
}

std::int64_t Source::coordinate(std::string_view text, std::int64_t most) const {
    const auto value = io::to_integer<std::int64_t>(io::trim(text));
    if (!value || *value < -most || *value > most)
        fail(fmt::format("'{}' is not a whole number within 2^61 of zero", io::printable(io::trim(text))));
    return *value;
}

Pattern& Source::pattern(const Grid& own_grid) {
    if (pattern_) return *pattern_;
    annotations_.grid = own_grid;
    Overrides overrides = overrides_;
    if (inline_rule_) overrides.rule_at_hand = inline_rule_;
    try {
        const Automaton automaton = overrides.apply(annotations_.rule, own_grid);
        return pattern_.emplace(Pattern{automaton, Cells(automaton.rule.states), generation_});
    } catch (const InputError& error) {
        if (annotations_.rule.empty() || overrides_.rule || overrides_.size || overrides_.wrap) throw;
        throw_at(fmt::format("{}:{}", name_, rule_line_), error);
    }
}

void Source::expect_size(Point size) {
    if (std::min(size.x, size.y) > 0 && std::max(size.x, size.y) <= Grid::max_side &&
        size.x * size.y <= Grid::max_cells)
        expected_tiles_ = (size.x / Cells::tile_side + 2) * (size.y / Cells::tile_side + 2);
}

void Source::add(Point start, unsigned state, std::int64_t length) {
    Cells& cells = pattern().cells;
    const std::uint64_t tiles = cells.tiles().size() + length / Cells::tile_side;
    // Any file may expand to 128 MiB of cells, and a long one to a tile for every two bytes more.
    const std::uint64_t allowed = std::max((1U << 18) / cells.planes() + text_.size() / 2, expected_tiles_);
    if (tiles > allowed) {
        fail(fmt::format(
            "the pattern is too large: with this run of {} it needs over {} MiB; save it as a macrocell (.mc)",
            io::counted(length, "cell"), allowed * cells.planes() >> 11));
    }
    if (tiles > 1U << 18) io::require_host_memory(tiles * cells.tile_bytes(), name_, "use a machine with more");
    cells.set(start, state, length);
}

Pattern Source::centred() {
    Pattern result = placed();
    if (const auto box = result.cells.box(); box && !result.automaton.grid.is_plane())
        result.cells = result.cells.moved(default_corner(result.automaton.grid, box->x1 + 1, box->y1 + 1));
    return result;
}

}  // namespace lockstep::life
