#include "io/chart.hpp"

#include "io/png_writer.hpp"
#include "io/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace lockstep::io {
namespace {

/// A character, then its rows from the top: five dots each, as a base-32 digit. The eighth row is below the baseline.
constexpr std::array<std::string_view, 28> glyphs{
    "0ehjlphe", "14c4444e", "2eh1248v",  "3v2421he", "426aiv22", "5vgu11he", "668guhhe",
    "7v124888", "8ehhehhe", "9ehhf12c",  ".00000cc", "-000v000", "+044v440", "%op248j3",
    "a00e1fhf", "d11djhhf", "e00ehvge",  "f698s888", "hggmphhh", "lc44444e", "m00qllll",
    "n00mphhh", "o00ehhhe", "p00uhhugg", "r00mpggg", "s00fge1u", "u00hhhjd", "v00hhha4",
};

std::string hex(Rgb colour) {
    return fmt::format("#{:02x}{:02x}{:02x}", colour.red, colour.green, colour.blue);
}

std::string as_xml_text(std::string_view text) {
    std::string result;
    for (const char c : printable(text))
        result += c == '<' || c == '>' || c == '&' ? fmt::format("&#{};", +c) : std::string(1, c);
    return result;
}

}  // namespace

void Chart::write_svg(OutputFile& file) const {
    file.write(
        fmt::format("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\" "
                    "font-family=\"sans-serif\" font-size=\"17\">\n<title>{2}</title>\n<rect width=\"{0}\" "
                    "height=\"{1}\" fill=\"white\"/>\n",
                    width_, height_, as_xml_text(title_)));
    for (const auto& [x, y, width, height, colour] : rectangles_)
        file.write(fmt::format("<rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" fill=\"{}\"/>\n", x, y, width,
                               height, hex(colour)));
    for (const auto& [x, y, text, anchor, colour] : labels_) {
        file.write(fmt::format("<text x=\"{}\" y=\"{}\" text-anchor=\"{}\" fill=\"{}\">{}</text>\n", x, y,
                               std::array{"start", "middle", "end"}.at(static_cast<std::size_t>(anchor)), hex(colour),
                               as_xml_text(text)));
    }
    file.write("</svg>\n");
}

void Chart::spell(const Label& label, std::vector<Rectangle>& dots) {
    constexpr int dot = 2;
    constexpr int advance = 6 * dot;
    int x = label.x - static_cast<int>(label.anchor) * advance * static_cast<int>(label.text.size()) / 2;
    for (const char c : label.text) {
        const auto* const glyph = std::ranges::find_if(glyphs, [c](std::string_view rows) { return rows[0] == c; });
        for (int y = label.y - 7 * dot; const char row : glyph == glyphs.end() ? "" : glyph->substr(1)) {
            const int bits = is_digit(row) ? row - '0' : row - 'a' + 10;
            for (int column = 0; column < 5; ++column) {
                if ((bits << column & 16) != 0) dots.push_back({x + column * dot, y, dot, dot, label.colour});
            }
            y += dot;
        }
        x += advance;
    }
}

void Chart::write_png(OutputFile& file) const {
    std::vector<Rectangle> all = rectangles_;
    for (const Label& label : labels_) spell(label, all);
    PngWriter png(file, width_, height_, PngWriter::Pixels::rgbx);
    for (int y = 0; y < height_; ++y) {
        std::vector<std::array<std::uint8_t, 4>> row(width_, {255, 255, 255, 0});
        for (const Rectangle& part : all) {
            if (y < part.y || y >= part.y + part.height) continue;
            for (int x = std::max(0, part.x); x < std::min(width_, part.x + part.width); ++x)
                row[x] = {part.colour.red, part.colour.green, part.colour.blue, 0};
        }
        png.write_row(std::as_bytes(std::span(row)));
    }
    png.finish();
}

}  // namespace lockstep::io
