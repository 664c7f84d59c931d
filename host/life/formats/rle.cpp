#include "life/formats/run_decoder.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lockstep::life {
namespace {

/// Reads `Pos=x,y Gen=n`, and passes over other keys.
void read_extension(Source& source, std::string_view fields, std::optional<Point>& position) {
    std::string text = io::lower_case(fields);
    std::erase_if(text, io::is_space);
    const auto value = [&](std::string_view key) -> std::optional<std::string_view> {
        const std::size_t at = text.find(key);
        if (at == std::string::npos) return std::nullopt;
        const std::string_view rest = std::string_view(text).substr(at + key.size());
        const std::size_t next = rest.find('=');
        if (next == std::string_view::npos) return rest;
        return rest.substr(0, rest.find_last_of("0123456789", next) + 1);
    };
    if (const auto pair = value("pos=")) {
        const auto parts = io::split(*pair, ',');
        if (parts.size() != 2) source.fail("expected Pos=X,Y");
        position = {source.coordinate(parts[0]), source.coordinate(parts[1])};
    }
    if (const auto generation = value("gen=")) source.set_generation(*generation);
}

/// Takes the cells off the end of a header that has them on its own line.
std::string_view take_cells(std::string_view& header) {
    const std::size_t mark = header.find_first_of("$!");
    if (mark == std::string_view::npos) return {};
    // They start after the word that follows the last '='.
    const std::size_t value = header.find_first_not_of("= \t", header.rfind('=', mark));
    std::size_t start = mark;
    while (start > value && RunDecoder::could_decode(header.substr(start - 1, 1))) --start;
    start = header.find_first_of(" \t", start);
    if (start > mark) return {};
    const std::string_view cells = header.substr(start);
    header = io::trim(header.substr(0, start));
    return cells;
}

/// Where the next `, key =` starts. A grid's suffix has commas of its own, between digits.
std::size_t end_of_value(std::string_view text) {
    const std::size_t equals = text.find('=');
    const std::size_t comma = equals == std::string_view::npos ? equals : text.rfind(',', equals);
    return std::min(comma, text.size() - (text.ends_with(',') ? 1 : 0));
}

struct Header {
    Point size;
    std::string_view cells;  ///< on the same line
};

/// Reads `x = 3, y = 3, rule = B3/S23`, and passes over other keys.
Header read_header(Source& source, std::string_view rest) {
    const std::string_view cells = take_cells(rest);
    const auto skip_comma = [&] { rest = io::trim(rest.substr(rest.starts_with(',') ? 1 : 0)); };
    const auto take_key = [&](std::string_view wanted, bool or_another) {
        const std::size_t equals = rest.find('=');
        std::string key = io::lower_case(io::trim(rest.substr(0, equals)));
        if (equals == std::string_view::npos ||
            (key != wanted && !(or_another && made_of(key, "abcdefghijklmnopqrstuvwxyz"))))
            source.fail_at(rest.data(), fmt::format("expected '{} =', as in x = 3, y = 3, rule = B3/S23", wanted));
        rest = io::trim(rest.substr(equals + 1));
        return key;
    };
    const auto side = [&](std::string_view key) {
        take_key(key, false);
        const std::string_view digits = rest.substr(0, rest.find_first_of(", \t"));
        rest = io::trim(rest.substr(digits.size()));
        skip_comma();
        return source.coordinate(digits, 2 * Cells::max_coordinate + 1);
    };
    const Point size{side("x"), side("y")};
    for (; !rest.empty(); skip_comma()) {
        const bool bare_rule = rest.starts_with("rule ") && rest.find('=') == std::string_view::npos;
        if (bare_rule) rest = io::trim(rest.substr(4));
        const std::string key = bare_rule ? "rule" : take_key("rule", true);
        const std::string_view value = rest.substr(0, end_of_value(rest));
        if (key == "rule") {
            source.set_rule(value);
        } else if (key.starts_with("rul") || value.find('/') != std::string_view::npos || key == "pos" ||
                   key == "gen") {
            source.fail(fmt::format("the header's '{}' would be lost; write a rule as rule = B3/S23, and a position or "
                                    "a generation above the header, as #CXRLE Pos=0,0 Gen=0",
                                    io::printable(key)));
        } else {
            source.warn(fmt::format("the header's '{}' is not x, y or rule, and is ignored", io::printable(key)));
            source.add_comment(fmt::format("{} = {}", key, value));
        }
        rest.remove_prefix(value.size());
    }
    source.expect_size(size);
    return {size, cells};
}

/// Two kinds of comment mean something: `#CXRLE`, and `#r 23/3`. A capital R gives a position, which Golly ignores.
void read_comment(Source& source, std::string_view line, std::optional<Point>& position) {
    if (io::lower_case(line.substr(0, 6)) == "#cxrle") return read_extension(source, line.substr(6), position);
    if (line.starts_with("#r") && line.size() >= 4 &&
        (io::is_space(line[2]) || line.find('/') < line.find_first_of(" \t")))
        return source.set_rule(line.substr(2));
    source.add_comment(line);
}

struct LineRange {
    std::size_t first = 0, end = 0;
};

/// Takes the first rule file below the present line, as Golly 5 does, and returns its lines.
LineRange read_inline_rule(Source& source) {
    const std::string_view below = source.below();
    if (below.find("@RULE") == std::string_view::npos) return {};
    LineRange lines;
    std::string text;
    for (Source ahead = source; ahead.next_line();) {
        if (starts_rule_file(ahead.line())) {
            if (!text.empty()) break;
            lines.first = ahead.line_number();
        }
        if (lines.first == 0) continue;
        text.append(text.empty() ? 0 : ahead.indentation(), ' ').append(ahead.line()) += '\n';
        lines.end = ahead.line_number() + 1;
    }
    if (!text.empty()) source.set_inline_rule(text, lines.first - 1);
    return lines;
}

void read_joined_comments(Source& source, std::string_view text, std::optional<Point>& position) {
    while (!text.empty()) {
        const std::string_view comment = text.substr(0, text.find(" #"));
        read_comment(source, comment, position);
        text = io::trim(text.substr(comment.size()));
    }
}

/// From the line `cells` on. False if the file ends before the closing mark.
bool read_cells(Source& source, RunDecoder& decoder, std::string_view cells) {
    for (; cells.starts_with('#') || decoder.decode(cells); cells = source.line()) {
        if (cells.starts_with('#')) source.add_comment(cells);
        if (!source.next_line()) return false;
    }
    return true;
}

void read_trailing_comments(Source& source, LineRange inline_rule) {
    while (source.next_line()) {
        if (source.line_number() < inline_rule.first || source.line_number() >= inline_rule.end)
            source.add_comment(source.line());
    }
}

/// Golly centres a pattern by its header's size, but starts at the grid's corner if that size is missing or too large.
Point corner_for(const Grid& grid, Point size) {
    const auto fits = [](std::int64_t side, std::int64_t room) { return side > 0 && (room == 0 || side <= room); };
    if (fits(size.x, grid.width) && fits(size.y, grid.height)) return default_corner(grid, size.x, size.y);
    return default_corner(grid, grid.width, grid.height);
}

}  // namespace

bool is_rle_header(std::string_view line) {
    return (line.starts_with('x') || line.starts_with('X')) && io::trim(line.substr(1)).starts_with('=');
}

std::optional<std::string_view> rle_after_comment(std::string_view line) {
    if (!line.starts_with('#') || !line.ends_with('!')) return std::nullopt;
    const std::size_t at = std::min(line.rfind(" x ="), line.rfind(" x="));
    if (std::min(line.find("y =", at), line.find("y=", at)) == std::string_view::npos) return std::nullopt;
    return line.substr(at + 1);
}

Pattern read_rle(Source& source, RleHeader kind) {
    std::optional<Point> position;
    std::optional<Header> header;
    bool more = false;
    while ((more = source.next_line())) {
        const std::string_view line = source.line();
        const auto joined = kind == RleHeader::after_comment ? rle_after_comment(line) : std::nullopt;
        if (joined) read_joined_comments(source, line.substr(0, line.size() - joined->size()), position);
        if (!header && (joined || is_rle_header(line))) {
            header = read_header(source, joined.value_or(line));
            if (!header->cells.empty()) break;
        } else if (!line.empty() && !line.starts_with('#') &&
                   (kind == RleHeader::none ? !line.starts_with('!') : header.has_value())) {
            break;
        } else if (!joined) {
            read_comment(source, line, position);
        }
    }
    const LineRange inline_rule = read_inline_rule(source);
    if (!position && header) position = corner_for(source.pattern().automaton.grid, header->size);

    RunDecoder decoder(source, position.value_or(Point{}), RunDecoder::Dialect::rle);
    more = more && read_cells(source, decoder, header && !header->cells.empty() ? header->cells : source.line());
    if (!more) decoder.finish();
    if (!more && header && decoder.row() - position->y + 1 < header->size.y)
        source.fail("the file is cut short: it has fewer rows than its header says, and no closing !; if it is whole, "
                    "add that");
    source.annotations().lacks_closing_mark = !more;
    read_trailing_comments(source, inline_rule);
    return position ? source.placed() : source.centred();
}

}  // namespace lockstep::life
