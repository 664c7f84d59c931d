#pragma once

#include "io/output_file.hpp"
#include "io/rgb.hpp"
#include "life/snapshot.hpp"
#include "life/window.hpp"

#include <array>

namespace lockstep::life {

/// A picture's scale: `pixels` along a side for `cells` along it. One of the two is 1.
struct Scale {
    std::int64_t pixels = 1, cells = 1;
};

/// A colour for each state: the rule's own where it has one.
std::vector<io::Rgb> state_colours(const Rule& rule);

/// For each of a window's blocks, the mean colour of its cells that are not in state 0.
std::vector<io::Rgb> mean_colours(const Snapshot& pattern, const Window& window);

/// Draws a box of cells. Enlarged cells show their states, and shrunk ones their density.
class Camera {
public:
    static constexpr std::int64_t max_side = std::int64_t{1} << 18;

    /// Without a scale, the picture's longer side comes close to `fitted_side` from below.
    /// Throws InputError if the picture would be too large.
    Camera(const Box& view, const Rule& rule, std::optional<Scale> scale, std::int64_t fitted_side);

    [[nodiscard]] std::uint32_t width() const { return static_cast<std::uint32_t>(width_); }
    [[nodiscard]] std::uint32_t height() const { return static_cast<std::uint32_t>(height_); }
    [[nodiscard]] std::array<io::Rgb, 256> palette() const;

    /// Each pixel's place in the palette, for `rows` rows of pixels.
    [[nodiscard]] std::vector<std::uint8_t> draw(const CellSource& cells, std::uint32_t first_row,
                                                 std::uint32_t rows) const;

    void write_png(io::OutputFile& file, const CellSource& cells) const;

private:
    void draw_enlarged(const CellSource& source, std::int64_t first_row, std::span<std::uint8_t> pixels) const;
    void draw_shrunk(const CellSource& source, std::int64_t first_row, std::span<std::uint8_t> pixels) const;

    Box view_;
    std::vector<io::Rgb> colours_;
    Scale scale_;
    std::int64_t width_ = 0, height_ = 0;
};

}  // namespace lockstep::life
