#include "life/formats/run_decoder.hpp"

#include <fmt/core.h>

namespace lockstep::life {
namespace {

/// Reads `Pos=x,y Gen=n`.
void read_extension(Source& source, std::string_view fields, std::optional<Point>& position) {
    std::string text = io::lower_case(fields);
    std::erase_if(text, io::is_space);
    const auto value = [&](std::string_view key) -> std::optional<std::string_view> {
        const std::size_t at = text.find(key);
        if (at == std::string::npos) return std::nullopt;
        const std::string_view rest = std::string_view(text).substr(at + key.size());
        return rest.substr(0, std::min(rest.find("pos="), rest.find("gen=")));
    };
    if (const auto pair = value("pos=")) {
        const auto parts = io::split(*pair, ',');
        if (parts.size() != 2) source.fail("expected Pos=X,Y");
        position = {source.coordinate(parts[0]), source.coordinate(parts[1])};
    }
    if (const auto generation = value("gen=")) source.set_generation(*generation);
}

/// Reads `x = 3, y = 3, rule = B3/S23`, and returns the size.
Point read_header(Source& source) {
    std::string_view rest = source.line();
    const auto take = [&](std::string_view key) {
        rest = io::trim(rest.substr(rest.starts_with(',') ? 1 : 0));
        const std::size_t equals = rest.find('=');
        if (equals == std::string_view::npos || io::lower_case(io::trim(rest.substr(0, equals))) != key)
            source.fail_at(rest.data(), fmt::format("expected '{} =', as in x = 3, y = 3, rule = B3/S23", key));
        rest = io::trim(rest.substr(equals + 1));
    };
    const auto side = [&](std::string_view key) {
        take(key);
        const std::string_view digits = rest.substr(0, rest.find_first_of(", \t"));
        rest = io::trim(rest.substr(digits.size()));
        return source.coordinate(digits, 4 * Cells::max_coordinate);
    };
    const Point size{side("x"), side("y")};
    if (!rest.empty() && rest != ",") {
        take("rule");
        source.set_rule(rest.substr(0, rest.size() - (rest.ends_with(',') ? 1 : 0)));
    }
    return size;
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

Pattern read_rle(Source& source, bool has_header) {
    std::optional<Point> position;
    std::optional<Point> size;
    bool more = false;
    while ((more = source.next_line())) {
        const std::string_view line = source.line();
        if (const auto fields = source.after("#CXRLE")) {
            read_extension(source, *fields, position);
        } else if (line.starts_with("#r ")) {  // a capital R gives a position, which Golly ignores
            source.set_rule(io::trim(line.substr(2)));
        } else if (!size && is_rle_header(line)) {
            size = read_header(source);
        } else if (!line.empty() && !line.starts_with('#') &&
                   (has_header ? size.has_value() : !line.starts_with('!'))) {
            break;
        }
    }
    if (!position && size) position = corner_for(source.pattern().universe.grid, *size);

    RunDecoder decoder(source, position.value_or(Point{}), RunDecoder::Dialect::rle);
    while (more && (source.line().starts_with('#') || decoder.decode(source.line()))) more = source.next_line();
    if (!more) decoder.finish();
    if (!more && size && decoder.row() - position->y + 1 < size->y)
        source.warn("there is no closing ! and there are fewer rows than the header says; the file may be cut short");
    return position ? source.placed() : source.centred();
}

}  // namespace lockstep::life
