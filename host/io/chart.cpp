#include "io/chart.hpp"

#include "io/png_writer.hpp"
#include "io/text.hpp"

#include <fmt/core.h>

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_truetype.h>

#include <algorithm>
#include <array>

namespace lockstep::io {
namespace {

using Pixel = std::array<std::uint8_t, 4>;

/// A picture in memory, which starts white.
struct Canvas {
    int width, height;
    std::vector<Pixel> pixels = std::vector(static_cast<std::size_t>(width) * height, Pixel{255, 255, 255, 0});

    /// `cover` is the share of the pixel, out of 255, that the colour takes.
    void paint(int x, int y, Rgb colour, int cover = 255) {
        if (x < 0 || x >= width || y < 0 || y >= height) return;
        Pixel& pixel = pixels[static_cast<std::size_t>(y) * width + x];
        for (std::size_t i = 0; const int ink : {colour.red, colour.green, colour.blue}) {
            pixel.at(i) = static_cast<std::uint8_t>((ink * cover + pixel.at(i) * (255 - cover)) / 255);
            ++i;
        }
    }

    void fill(int left, int top, int columns, int rows, Rgb colour) {
        for (int y = top; y < top + rows; ++y)
            for (int x = left; x < left + columns; ++x) paint(x, y, colour);
    }

    void write(int x, int baseline, std::string_view text, Rgb colour) {
        stbtt_fontinfo font;
        stbtt_InitFont(&font, chart_font(), 0);
        int advance = 0;
        stbtt_GetCodepointHMetrics(&font, 'x', &advance, nullptr);
        const float scale = float{Chart::letter_width} / static_cast<float>(advance);
        for (const unsigned char letter : text) {
            int columns = 0, rows = 0, left = 0, top = 0;
            const std::unique_ptr<unsigned char, void (*)(void*)> covers(
                stbtt_GetCodepointBitmap(&font, scale, scale, letter, &columns, &rows, &left, &top), std::free);
            for (int i = 0; covers && i < columns * rows; ++i)
                paint(x + left + i % columns, baseline + top + i / columns, colour, covers.get()[i]);
            x += Chart::letter_width;
        }
    }
};

std::string hex(Rgb colour) {
    return fmt::format("#{:02x}{:02x}{:02x}", colour.red, colour.green, colour.blue);
}

}  // namespace

void Chart::append(const Chart& below) {
    for (const auto& [x, y, width, height, colour] : below.rectangles_)
        rectangle(x, y + height_, width, height, colour);
    for (const auto& [x0, y0, x1, y1, colour] : below.lines_) line(x0, y0 + height_, x1, y1 + height_, colour);
    for (const auto& [x, y, words, anchor, colour] : below.labels_) text(x, y + height_, words, anchor, colour);
    height_ += below.height_;
}

std::string Chart::svg() const {
    std::string svg =
        fmt::format("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\" "
                    "font-family=\"sans-serif\" font-size=\"17\">\n<title>{2}</title>\n<rect width=\"{0}\" "
                    "height=\"{1}\" fill=\"white\"/>\n",
                    width_, height_, as_markup(printable(title_)));
    for (const auto& [x, y, width, height, colour] : rectangles_)
        svg += fmt::format("<rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" fill=\"{}\"/>\n", x, y, width, height,
                           hex(colour));
    for (const auto& [x0, y0, x1, y1, colour] : lines_)
        svg +=
            fmt::format("<path d=\"M{} {}L{} {}\" stroke=\"{}\" stroke-width=\"2\"/>\n", x0, y0, x1, y1, hex(colour));
    for (const auto& [x, y, text, anchor, colour] : labels_) {
        svg += fmt::format("<text x=\"{}\" y=\"{}\" text-anchor=\"{}\" fill=\"{}\">{}</text>\n", x, y,
                           std::array{"start", "middle", "end"}.at(static_cast<std::size_t>(anchor)), hex(colour),
                           as_markup(printable(text)));
    }
    return svg + "</svg>\n";
}

void Chart::write_png(OutputFile& file) const {
    Canvas canvas{width_, height_};
    for (const auto& [x, y, width, height, colour] : rectangles_) canvas.fill(x, y, width, height, colour);
    for (const auto& [x0, y0, x1, y1, colour] : lines_) {
        const int steps = std::max({std::abs(x1 - x0), std::abs(y1 - y0), 1});
        for (int i = 0; i <= steps; ++i)
            canvas.fill(x0 + (x1 - x0) * i / steps - 1, y0 + (y1 - y0) * i / steps - 1, 2, 2, colour);
    }
    for (const auto& [x, y, text, anchor, colour] : labels_)
        canvas.write(x - static_cast<int>(anchor) * letter_width * static_cast<int>(text.size()) / 2, y, text, colour);
    PngWriter png(file, width_, height_, PngWriter::Pixels::rgbx);
    for (std::size_t start = 0; start < canvas.pixels.size(); start += width_)
        png.write_row(std::as_bytes(std::span(canvas.pixels).subspan(start, width_)));
    png.finish();
}

}  // namespace lockstep::io
