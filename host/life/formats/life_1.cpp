// Alan Hensel's Life 1.05, which draws blocks of cells, and 1.06, which lists their places.

#include "life/formats/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace lockstep::life {
namespace {

Point read_pair(Source& source, std::string_view text) {
    const std::size_t gap = text.find_first_of(" \t");
    if (gap == std::string_view::npos) source.fail("expected two whole numbers, x and y");
    const std::string_view rest = io::trim(text.substr(gap));
    const std::size_t remark = std::min(rest.find_first_of("#;"), rest.size());
    source.add_comment(rest.substr(remark));
    return {source.coordinate(text.substr(0, gap)), source.coordinate(rest.substr(0, remark))};
}

/// Such a line is a row with a mistake in it, and no remark.
bool is_mostly_cells(std::string_view line) {
    return 2 * std::ranges::count_if(line, [](const char& c) { return made_of({&c, 1}, ".O*o"); }) > std::ssize(line);
}

void read_row(Source& source, Point at) {
    const std::string_view line = source.line();
    if (std::max(at.x + std::ssize(line) - 1, at.y) > Cells::max_coordinate)
        source.fail("this row lies more than 2^61 cells from the origin");
    for (const char& c : line) {
        if (c == 'O' || c == 'o' || c == '*')
            source.add(at, 1);
        else if (c != '.' && c != ' ')
            source.fail_unexpected(&c, "in a row of cells (expected . or *; a comment starts with #)");
        ++at.x;
    }
}

}  // namespace

Pattern read_life_1(Source& source) {
    bool has_seen_text = false;
    for (Point row; source.next_line();) {
        const std::string_view line = source.line();
        if (const auto corner = source.after("#P")) {
            row = corner->empty() ? Point{} : read_pair(source, *corner);
        } else if (const auto rule = source.after("#R")) {
            source.set_rule(*rule);
        } else if (line.empty() || line.starts_with('#')) {
            if (!source.after("#Life") && line != "#N") source.add_comment(line);
        } else if (io::is_digit(line[0]) || line[0] == '-' || line[0] == '+') {
            source.add(read_pair(source, line), 1);
        } else if (line[0] == '.' || line[0] == '*' || is_mostly_cells(line)) {
            read_row(source, row);
            ++row.y;
        } else {
            source.add_comment(line);
            if (!std::exchange(has_seen_text, true))
                source.warn(fmt::format("'{}' and any lines like it are taken for comments", io::printable(line)));
        }
    }
    return source.placed();
}

}  // namespace lockstep::life
