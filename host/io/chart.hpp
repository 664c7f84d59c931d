#pragma once

#include "io/output_file.hpp"
#include "io/rgb.hpp"

#include <string>
#include <vector>

namespace lockstep::io {

/// Rectangles and labels on white, in pixels from the top left, that can be written as SVG or as PNG.
class Chart {
public:
    enum class Anchor { start, middle, end };

    /// Only SVG shows the title, which may be any text.
    Chart(int width, int height, std::string title) : width_(width), height_(height), title_(std::move(title)) {}

    void rectangle(int x, int y, int width, int height, Rgb colour) {
        rectangles_.push_back({x, y, width, height, colour});
    }
    /// `y` is the baseline. The PNG's font has digits, signs and only the letters that labels use.
    void text(int x, int y, std::string label, Anchor anchor, Rgb colour) {
        labels_.push_back({x, y, std::move(label), anchor, colour});
    }

    void write_svg(OutputFile& file) const;
    void write_png(OutputFile& file) const;

private:
    struct Rectangle {
        int x, y, width, height;
        Rgb colour;
    };
    struct Label {
        int x, y;
        std::string text;
        Anchor anchor;
        Rgb colour;
    };

    static void spell(const Label& label, std::vector<Rectangle>& dots);

    int width_, height_;
    std::string title_;
    std::vector<Rectangle> rectangles_;
    std::vector<Label> labels_;
};

}  // namespace lockstep::io
