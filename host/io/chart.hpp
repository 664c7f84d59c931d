#pragma once

#include "io/output_file.hpp"
#include "io/rgb.hpp"

#include <string>
#include <vector>

namespace lockstep::io {

/// The file of DejaVu Sans Mono, which the build embeds, so that a PNG needs no font of the machine's.
const unsigned char* chart_font();

/// Rectangles, lines and labels on white, in pixels from the top left, that can be written as SVG or as PNG.
class Chart {
public:
    enum class Anchor { start, middle, end };

    static constexpr int letter_width = 11;  ///< in a PNG, and about the most in an SVG

    /// Only SVG shows the title, which may be any text.
    Chart(int width, int height, std::string title) : width_(width), height_(height), title_(std::move(title)) {}

    void rectangle(int x, int y, int width, int height, Rgb colour) {
        rectangles_.push_back({x, y, width, height, colour});
    }
    /// Draws a line two pixels wide.
    void line(int x0, int y0, int x1, int y1, Rgb colour) { lines_.push_back({x0, y0, x1, y1, colour}); }
    /// Writes ASCII text on the baseline `y`.
    void text(int x, int y, std::string label, Anchor anchor, Rgb colour) {
        labels_.push_back({x, y, std::move(label), anchor, colour});
    }

    /// Makes the chart taller, and draws another chart in the new space.
    void append(const Chart& below);

    [[nodiscard]] std::string svg() const;
    void write_png(OutputFile& file) const;

private:
    struct Rectangle {
        int x, y, width, height;
        Rgb colour;
    };
    struct Line {
        int x0, y0, x1, y1;
        Rgb colour;
    };
    struct Label {
        int x, y;
        std::string text;
        Anchor anchor;
        Rgb colour;
    };

    int width_, height_;
    std::string title_;
    std::vector<Rectangle> rectangles_;
    std::vector<Line> lines_;
    std::vector<Label> labels_;
};

}  // namespace lockstep::io
