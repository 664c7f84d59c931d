#include "mandelbrot/formats/palette_file.hpp"

#include "io/error.hpp"
#include "io/text.hpp"
#include "mandelbrot/formats/location.hpp"

namespace lockstep::mandelbrot {
namespace {

constexpr std::size_t max_map_entries = 256;
/// A value of four digits is not a slip, but on another scale.
constexpr unsigned max_map_value = 999;

/// The three numbers that start a line. Any text may follow them. As in Fractint, each counts modulo 256.
std::optional<Colour> colour_at_start(std::string_view line) {
    Colour colour = 0;
    for (int channel = 0; channel < 3; ++channel) {
        line = io::trim(line);
        const std::size_t end = std::min(line.find_first_not_of("0123456789"), line.size());
        const auto value = io::to_integer<std::uint16_t>(line.substr(0, end));
        line.remove_prefix(end);
        if (!value || *value > max_map_value || line.starts_with('.')) return std::nullopt;
        if (line.starts_with(',')) line.remove_prefix(1);
        colour |= Colour{*value} % 256 << 8 * channel;
    }
    return colour;
}

/// Fractint's format.
PaletteFile parse_map(std::string_view text) {
    std::vector<Colour> colours;
    for (io::Lines lines(text); colours.size() < max_map_entries && lines.next();) {
        const std::string_view line = io::trim(lines.text());
        if (line.empty() || line[0] == '#' || line[0] == ';' || line[0] == '\x1a') continue;  // the last: DOS's end
        if (const auto colour = colour_at_start(line)) {
            colours.push_back(*colour);
        } else if (!colours.empty() || io::is_digit(line[0]) || line[0] == '-') {  // else it is a title
            throw input_error("{}: '{}' is not a colour; a line is red, green and blue, each 0 to 255", lines.number(),
                              io::printable(line));
        }
    }
    if (colours.empty()) {
        throw input_error("it has no colours; a palette is a .kfp or .kfr with a Colors line, a .ugr, or a .map with "
                          "lines such as 255 128 0");
    }
    return {colours};
}

/// Decides by the first line that could only be of one format. A title may come before it.
PaletteFile parse_any_palette(std::string_view text, std::string_view entry) {
    const std::string lower = io::lower_case(text);
    if (lower.find("index=", lower.find("gradient:", lower.find('{'))) != std::string::npos)
        return parse_ugr(text, entry);
    bool is_location = false;
    for (io::Lines lines(text); lines.next() && (is_location || !colour_at_start(lines.text()));) {
        const std::string line = io::lower_case(io::trim(lines.text()));
        if (line.empty() || line.starts_with(';') || line.starts_with('#')) continue;
        const std::string_view key = io::trim(std::string_view(line).substr(0, line.find_first_of(":=")));
        const std::string_view value = io::trim(std::string_view(line).substr(line.find(':') + 1));
        is_location = is_location || key == "re" || key == "locksteppalette" || key == "program" ||
                      key.starts_with("location.") || key == "[location]" ||
                      (key == "colors" && value.find(',') != std::string_view::npos && io::is_digit(value[0]));
    }
    if (!entry.empty()) throw input_error("only a .ugr has named gradients; leave out :{}", io::printable(entry));
    return is_location ? parse_kfp(text) : parse_map(text);
}

}  // namespace

void PaletteFile::apply_to(Colouring& colouring) const {
    if (made_for) {
        const std::uint32_t supersample = colouring.supersample;
        colouring = *made_for;
        colouring.supersample = supersample;
    } else {
        colouring.set_palette(name, colours);
    }
}

PaletteFile read_palette(io::InputFile& file, std::string_view entry) {
    const std::string text = read_text_or_comment(file, PaletteFile::max_bytes);
    return at_place(file.name(), [&] {
        PaletteFile palette = parse_any_palette(text, entry);
        Fractal coloured;
        palette.apply_to(coloured.colouring);
        coloured.validate();
        for (std::string& warning : palette.warnings) warning = fmt::format("{}: {}", file.name(), warning);
        return palette;
    });
}

}  // namespace lockstep::mandelbrot
