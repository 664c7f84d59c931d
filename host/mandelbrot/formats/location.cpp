#include "mandelbrot/formats/location.hpp"

#include "io/error.hpp"
#include "io/png_reader.hpp"
#include "io/text.hpp"
#include "mandelbrot/formats/exr.hpp"
#include "os/system.hpp"

#include <algorithm>

namespace lockstep::mandelbrot {
namespace {

/// Decides by the first line that could only be one or the other. A title may come before it.
Location parse_any(std::string_view text, std::string_view entry) {
    if (text.find('\0') != std::string_view::npos)
        throw input_error("it is not plain text; a location is a .kfr or .f3.toml in UTF-8, a PNG or an EXR");
    const std::string lower = io::lower_case(text);
    const bool has_types = std::ranges::any_of(std::array{"type=", "reset", "center-mag=", "corners="},
                                               [&](const char* word) { return lower.find(word) != std::string::npos; });
    for (io::Lines lines(text); lines.next();) {
        const std::string line = io::lower_case(io::trim(lines.text()));
        if (line.starts_with(';')) continue;
        if (line.starts_with("(initstate") || line.starts_with("(view ") || line.starts_with("(formula "))
            return parse_xaos(text);
        if (has_types && line.find('{') < line.find_first_of(":=#")) return parse_fractint(text, entry);
        const std::size_t mark = line.find_first_of(":=]");
        if (mark == std::string::npos) continue;
        const std::string_view key = io::trim(std::string_view(line).substr(0, mark));
        if (line[mark] == ':' && (key == "re" || key == "im" || key == "zoom" || key == "iterations" ||
                                  key == "fractaltype" || key == "hybridformula"))
            return parse_kfr(text);
        for (const std::string_view table : {"program", "location", "bailout", "image", "transform", "formula"}) {
            const std::string_view name = io::trim(key.substr(std::min(key.find_first_not_of('['), key.size())));
            if (line[mark] != ':' && name.substr(0, name.find('.')) == table) return parse_fraktaler(text);
        }
    }
    throw input_error(
        "it holds no location: neither the Re, Im and Zoom of a .kfr nor the keys of a .f3.toml, a .par or an .xpf");
}

}  // namespace

void Location::require_place() const {
    if (!has_place) {
        throw input_error("the EXR does not say which place it shows, so it can only be coloured as it is, or give its "
                          "counts; for anything else, give the centre and the zoom");
    }
}

void Location::set_iterations(std::uint64_t limit) {
    fractal.iterations = static_cast<std::uint32_t>(std::min<std::uint64_t>(limit, Fractal::max_iterations));
    if (limit > Fractal::max_iterations) {
        warnings.push_back(fmt::format("it asks for {} iterations, and gets no more than {}", io::with_commas(limit),
                                       io::with_commas(Fractal::max_iterations)));
    }
}

std::string read_text_or_comment(io::InputFile& file, std::size_t max_bytes) {
    const bool png = file.starts_with(io::png_magic);
    const std::string text = png ? io::read_png_comment(file) : file.read_rest(max_bytes);
    if (png && text.empty())
        throw input_error("{}: this PNG carries no location; an editor may have dropped it", file.name());
    return std::string(io::without_byte_order_mark(text));
}

Location read_location(io::InputFile& file, std::string_view entry) {
    const bool is_exr = file.starts_with(exr_magic);
    const std::string contents =
        is_exr ? file.read_rest(os::memory_limit()) : read_text_or_comment(file, Location::max_bytes);
    return at_place(file.name(), [&] {
        Location location = is_exr ? parse_exr(contents) : parse_any(contents, entry);
        location.fractal.validate();
        for (std::string& warning : location.warnings) warning = fmt::format("{}: {}", file.name(), warning);
        return location;
    });
}

}  // namespace lockstep::mandelbrot
