// The formats that draw a pattern in characters, and Life 1.06's list of places.

#include "life/formats/source.hpp"

namespace lockstep::life {
namespace {

void read_drawn_row(Source& source, Point at) {
    for (const char& c : source.line()) {
        if (c == 'O' || c == 'o' || c == '*')
            source.add(at, 1);
        else if (c != '.')
            source.fail_unexpected(&c, "in a row of cells (expected . or O or *; a comment starts with ! or #)");
        ++at.x;
    }
}

/// The rule of a line such as "!Rule: B36/S23 (HighLife)".
std::optional<std::string_view> rule_in_comment(std::string_view line) {
    const std::size_t colon = line.find_first_of(":=");
    if (!line.starts_with('!') || colon == std::string_view::npos ||
        io::lower_case(io::trim(line.substr(1, colon - 1))) != "rule")
        return std::nullopt;
    line.remove_prefix(colon + 1);
    return io::trim(line.substr(0, line.find('(')));
}

Point read_pair(const Source& source, std::string_view text) {
    const std::size_t gap = text.find_first_of(" \t");
    if (gap == std::string_view::npos) source.fail("expected two whole numbers, x and y");
    return {source.coordinate(text.substr(0, gap)), source.coordinate(text.substr(gap))};
}

}  // namespace

Pattern read_plaintext(Source& source) {
    std::optional<std::size_t> indentation;
    for (std::int64_t y = 0; source.next_line();) {
        const std::string_view line = source.line();
        if (const auto rule = rule_in_comment(line)) source.set_rule(*rule);
        if (line.starts_with('!') || line.starts_with('#') || (line.empty() && !indentation)) continue;
        if (!line.empty()) {
            if (!indentation) indentation = source.indentation();
            if (indentation != source.indentation())
                source.fail(
                    "this row is indented unlike the first, so its spaces may mean cells; write dead cells as .");
            read_drawn_row(source, {0, y});
        }
        ++y;
    }
    return source.centred();
}

Pattern read_life_1(Source& source) {
    for (Point row; source.next_line();) {
        const std::string_view line = source.line();
        if (const auto corner = source.after("#P")) {
            row = corner->empty() ? Point{} : read_pair(source, *corner);
        } else if (const auto rule = source.after("#R")) {
            source.set_rule(*rule);
        } else if (line.empty() || line.starts_with('#')) {
            continue;
        } else if (io::is_digit(line[0]) || line[0] == '-' || line[0] == '+') {
            source.add(read_pair(source, line), 1);
        } else {
            read_drawn_row(source, row);
            ++row.y;
        }
    }
    return source.placed();
}

}  // namespace lockstep::life
