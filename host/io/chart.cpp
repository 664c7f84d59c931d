#include "io/chart.hpp"

#include "io/png_writer.hpp"
#include "io/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace lockstep::io {
namespace {

/// Strips of glyphs, each 5 dots wide under its character. The last row is below the baseline.
constexpr std::array<std::array<std::string_view, 9>, 5> font{{
    {
        "  0     1     2     3     4     5     6     7     8     9     .     -     +     %  ",
        ".###. ..#.. .###. ##### ...#. ##### ..##. ##### .###. .###. ..... ..... ..... ##...",
        "#...# .##.. #...# ...#. ..##. #.... .#... ....# #...# #...# ..... ..... ..#.. ##..#",
        "#..## ..#.. ....# ..#.. .#.#. ####. #.... ...#. #...# #...# ..... ..... ..#.. ...#.",
        "#.#.# ..#.. ...#. ...#. #..#. ....# ####. ..#.. .###. .#### ..... ##### ##### ..#..",
        "##..# ..#.. ..#.. ....# ##### ....# #...# .#... #...# ....# ..... ..... ..#.. .#...",
        "#...# ..#.. .#... #...# ...#. #...# #...# .#... #...# ...#. .##.. ..... ..#.. #..##",
        ".###. .###. ##### .###. ...#. .###. .###. .#... .###. .##.. .##.. ..... ..... ...##",
        "..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... .....",
    },
    {
        "  a     d     e     f     h     l     m     n     o     p     r     s     u     v  ",
        "..... ....# ..... ..##. #.... .##.. ..... ..... ..... ..... ..... ..... ..... .....",
        "..... ....# ..... .#..# #.... ..#.. ..... ..... ..... ..... ..... ..... ..... .....",
        ".###. .##.# .###. .#... #.##. ..#.. ##.#. #.##. .###. ####. #.##. .#### #...# #...#",
        "....# #..## #...# ###.. ##..# ..#.. #.#.# ##..# #...# #...# ##..# #.... #...# #...#",
        ".#### #...# ##### .#... #...# ..#.. #.#.# #...# #...# #...# #.... .###. #...# #...#",
        "#...# #...# #.... .#... #...# ..#.. #.#.# #...# #...# ####. #.... ....# #..## .#.#.",
        ".#### .#### .###. .#... #...# .###. #.#.# #...# .###. #.... #.... ####. .##.# ..#..",
        "..... ..... ..... ..... ..... ..... ..... ..... ..... #.... ..... ..... ..... .....",
    },
    {
        "  b     c     g     i     j     k     q     t     w     x     y     z     _     ,     =     '  ",
        "#.... ..... ..... ..#.. ...#. #.... ..... .#... ..... ..... ..... ..... ..... ..... ..... ..#..",
        "#.... ..... ..... ..... ..... #.... ..... .#... ..... ..... ..... ..... ..... ..... ..... ..#..",
        "#.##. .###. .#### .##.. ..##. #..#. .#### ###.. #...# #...# #...# ##### ..... ..... ##### .#...",
        "##..# #.... #...# ..#.. ...#. #.#.. #...# .#... #...# .#.#. #...# ...#. ..... ..... ..... .....",
        "#...# #.... #...# ..#.. ...#. ##... #...# .#... #.#.# ..#.. #...# ..#.. ..... ..... ##### .....",
        "#...# #...# .#### ..#.. ...#. #.#.. .#### .#..# #.#.# .#.#. .#### .#... ..... .##.. ..... .....",
        "####. .###. ....# .###. #..#. #..#. ....# ..##. .#.#. #...# ....# ##### ..... ..#.. ..... .....",
        "..... ..... .###. ..... .##.. ..... ....# ..... ..... ..... .###. ..... ##### .#... ..... .....",
    },
    {
        "  A     B     C     D     E     F     G     H     I     J     K     L     M  ",
        ".###. ####. .###. ####. ##### ##### .###. #...# .###. ..### #...# #.... #...#",
        "#...# #...# #...# #...# #.... #.... #...# #...# ..#.. ...#. #..#. #.... ##.##",
        "#...# #...# #.... #...# #.... #.... #.... #...# ..#.. ...#. #.#.. #.... #.#.#",
        "##### ####. #.... #...# ####. ####. #.### ##### ..#.. ...#. ##... #.... #.#.#",
        "#...# #...# #.... #...# #.... #.... #...# #...# ..#.. ...#. #.#.. #.... #...#",
        "#...# #...# #...# #...# #.... #.... #...# #...# ..#.. #..#. #..#. #.... #...#",
        "#...# ####. .###. ####. ##### #.... .#### #...# .###. .##.. #...# ##### #...#",
        "..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... .....",
    },
    {
        "  N     O     P     Q     R     S     T     U     V     W     X     Y     Z  ",
        "#...# .###. ####. .###. ####. .#### ##### #...# #...# #...# #...# #...# #####",
        "#...# #...# #...# #...# #...# #.... ..#.. #...# #...# #...# #...# #...# ....#",
        "##..# #...# #...# #...# #...# #.... ..#.. #...# #...# #...# .#.#. .#.#. ...#.",
        "#.#.# #...# ####. #...# ####. .###. ..#.. #...# #...# #.#.# ..#.. ..#.. ..#..",
        "#..## #...# #.... #.#.# #.#.. ....# ..#.. #...# #...# #.#.# .#.#. ..#.. .#...",
        "#...# #...# #.... #..#. #..#. ....# ..#.. #...# .#.#. #.#.# #...# ..#.. #....",
        "#...# .###. #.... .##.# #...# ####. ..#.. .###. ..#.. .#.#. #...# ..#.. #####",
        "..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... .....",
    },
}};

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

void Chart::append(const Chart& below) {
    for (const auto& [x, y, width, height, colour] : below.rectangles_)
        rectangle(x, y + height_, width, height, colour);
    for (const auto& [x0, y0, x1, y1, colour] : below.lines_) line(x0, y0 + height_, x1, y1 + height_, colour);
    for (const auto& [x, y, words, anchor, colour] : below.labels_) text(x, y + height_, words, anchor, colour);
    height_ += below.height_;
}

void Chart::write_svg(OutputFile& file) const {
    file.write(
        fmt::format("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\" "
                    "font-family=\"sans-serif\" font-size=\"17\">\n<title>{2}</title>\n<rect width=\"{0}\" "
                    "height=\"{1}\" fill=\"white\"/>\n",
                    width_, height_, as_xml_text(title_)));
    for (const auto& [x, y, width, height, colour] : rectangles_)
        file.write(fmt::format("<rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" fill=\"{}\"/>\n", x, y, width,
                               height, hex(colour)));
    for (const auto& [x0, y0, x1, y1, colour] : lines_)
        file.write(
            fmt::format("<path d=\"M{} {}L{} {}\" stroke=\"{}\" stroke-width=\"2\"/>\n", x0, y0, x1, y1, hex(colour)));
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
        for (const auto& strip : font) {
            const std::size_t middle = c == ' ' ? std::string_view::npos : strip.front().find(c);
            for (int row = 1; middle != std::string_view::npos && row < std::ssize(strip); ++row) {
                for (int column = 0; column < 5; ++column) {
                    if (strip.at(row)[middle - 2 + column] == '#')
                        dots.push_back({x + column * dot, label.y + (row - 8) * dot, dot, dot, label.colour});
                }
            }
        }
        x += advance;
    }
}

void Chart::write_png(OutputFile& file) const {
    std::vector<Rectangle> all = rectangles_;
    for (const auto& [x0, y0, x1, y1, colour] : lines_) {
        const int steps = std::max({std::abs(x1 - x0), std::abs(y1 - y0), 1});
        for (int i = 0; i <= steps; ++i)
            all.push_back({x0 + (x1 - x0) * i / steps - 1, y0 + (y1 - y0) * i / steps - 1, 2, 2, colour});
    }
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
