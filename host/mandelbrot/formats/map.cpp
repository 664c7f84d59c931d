#include "io/text.hpp"
#include "lockstep/error.hpp"
#include "mandelbrot/formats/location.hpp"

#include <fmt/core.h>

namespace lockstep::mandelbrot {
namespace {

constexpr std::size_t max_entries = 256;

/// The three numbers that start a line. Any text may follow them.
std::optional<Colour> colour_at_start(std::string_view line) {
    Colour colour = 0;
    for (int channel = 0; channel < 3; ++channel) {
        line = io::trim(line);
        const std::size_t end = std::min(line.find_first_not_of("0123456789"), line.size());
        const auto value = io::to_integer<std::uint8_t>(line.substr(0, end));
        line.remove_prefix(end);
        if (!value || line.starts_with('.')) return std::nullopt;
        if (line.starts_with(',')) line.remove_prefix(1);
        colour |= Colour{*value} << 8 * channel;
    }
    return colour;
}

}  // namespace

std::vector<Colour> read_map(io::InputFile& file) {
    const std::string text = file.read_rest(Location::max_bytes);
    std::vector<Colour> colours;
    for (io::Lines lines(io::without_byte_order_mark(text)); colours.size() < max_entries && lines.next();) {
        const std::string_view line = io::trim(lines.text());
        if (line.empty() || line[0] == '#' || line[0] == ';' || line[0] == '\x1a') continue;  // the last: DOS's end
        if (const auto colour = colour_at_start(line)) {
            colours.push_back(*colour);
        } else if (!colours.empty() || io::is_digit(line[0]) || line[0] == '-') {  // else it is a title
            throw InputError(fmt::format("{}:{}: '{}' is not a colour; a line is red, green and blue, each 0 to 255",
                                         file.name(), lines.number(), io::printable(line)));
        }
    }
    if (colours.empty())
        throw InputError(fmt::format("{} has no colours; a .map file has lines such as 255 128 0", file.name()));
    return colours;
}

}  // namespace lockstep::mandelbrot
