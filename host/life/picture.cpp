#include "life/picture.hpp"

#include "io/error.hpp"
#include "io/png_writer.hpp"
#include "io/text.hpp"
#include "life/quadtree.hpp"
#include "runtime/arithmetic.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep::life {
namespace {

constexpr io::Rgb background{10, 14, 26};
constexpr io::Rgb live_colour{236, 246, 255};

Scale fitted(const Box& view, std::int64_t side) {
    const std::int64_t longer = std::max(view.width(), view.height());
    if (longer > side) return {1, runtime::divide_up(longer, side)};
    return {std::clamp<std::int64_t>(std::min<std::int64_t>(side, 1024) / longer, 1, 32), 1};
}

/// The colour at `t`, from 0 to 1, of a gradient through three.
io::Rgb blend(const std::array<io::Rgb, 3>& stops, double t) {
    const auto [from, to] = t < 0.5 ? std::pair(stops[0], stops[1]) : std::pair(stops[1], stops[2]);
    const auto mix = [part = t < 0.5 ? 2 * t : 2 * t - 1](int a, int b) {
        return static_cast<std::uint8_t>(std::lround(a + (b - a) * part));
    };
    return {mix(from.red, to.red), mix(from.green, to.green), mix(from.blue, to.blue)};
}

/// Calls `visit(tile, row in the tile, its first cell, its occupied cells)` for the occupied tile rows within a box.
template <class Visit>
void for_each_word(const Cells& cells, const Box& box, Visit&& visit) {
    constexpr std::int64_t last = Cells::tile_side - 1;
    for (const auto& [place, tile] : cells.tiles()) {
        const Point corner{place.x * Cells::tile_side, place.y * Cells::tile_side};
        if (corner.x > box.x1 || corner.x + last < box.x0) continue;
        const std::uint64_t columns = low_bits(std::min(box.x1 - corner.x, last) + 1) &
                                      ~std::uint64_t{0} << std::max<std::int64_t>(box.x0 - corner.x, 0);
        for (std::int64_t y = std::max<std::int64_t>(box.y0 - corner.y, 0); y <= std::min(box.y1 - corner.y, last);
             ++y) {
            if (const std::uint64_t word = cells.occupied(tile, y) & columns)
                visit(tile, y, Point{corner.x, corner.y + y}, word);
        }
    }
}

/// Adds the populations of the squares of `size` cells that tile `view`, row by row.
void count_cells(const Cells& cells, const Box& view, std::int64_t size, std::span<double> counts) {
    const std::int64_t columns = runtime::divide_up(view.width(), size);
    for_each_word(cells, view, [&](const Cells::Tile& /*tile*/, std::int64_t /*y*/, Point first, std::uint64_t word) {
        double* const row = &counts[(first.y - view.y0) / size * columns];
        while (word != 0) {
            const std::int64_t column = (first.x + std::countr_zero(word) - view.x0) / size;
            const std::uint64_t same_pixel =
                low_bits(std::min<std::int64_t>(view.x0 + (column + 1) * size - first.x, 64));
            row[column] += std::popcount(word & same_pixel);
            word &= ~same_pixel;
        }
    });
}

}  // namespace

std::vector<io::Rgb> state_colours(const Rule& rule) {
    std::vector<io::Rgb> colours{background, live_colour};
    for (unsigned state = 2; state < rule.states; ++state)
        colours.push_back(blend({{{255, 190, 70}, {214, 64, 72}, {58, 30, 96}}}, (state - 1.5) / (rule.states - 2)));
    for (const auto& [state, colour] : rule.colours) colours.at(state) = colour;
    return colours;
}

std::vector<io::Rgb> mean_colours(const Snapshot& pattern, const Window& window) {
    const auto box = pattern.cells->box();
    const auto blocks = box ? window.blocks_meeting(*box) : std::nullopt;
    std::vector<io::Rgb> means(window.size());
    if (!blocks) return means;
    const auto first_cell = [&](std::int64_t block) { return block << window.shift; };
    const Box seen{first_cell(window.corner.x + blocks->x0), first_cell(window.corner.y + blocks->y0),
                   first_cell(window.corner.x + blocks->x1 + 1) - 1, first_cell(window.corner.y + blocks->y1 + 1) - 1};
    const std::vector<io::Rgb> colours = state_colours(pattern.automaton.rule);
    struct Sums {
        std::uint32_t red = 0, green = 0, blue = 0, cells = 0;
    };
    constexpr std::uint32_t enough_cells = 1 << 23;
    std::vector<Sums> sums(window.size());
    pattern.cells->for_each_part(seen, [&](const Cells& cells) {
        for_each_word(cells, seen, [&](const Cells::Tile& tile, std::int64_t y, Point first, std::uint64_t word) {
            Sums* const row = &sums[((first.y >> window.shift) - window.corner.y) * window.columns];
            for (; word != 0; word &= word - 1) {
                const int x = std::countr_zero(word);
                const io::Rgb colour = colours[cells.state_in(tile, x, y)];
                if (Sums& sum = row[((first.x + x) >> window.shift) - window.corner.x]; sum.cells < enough_cells)
                    sum = {sum.red + colour.red, sum.green + colour.green, sum.blue + colour.blue, sum.cells + 1};
            }
        });
    });
    std::ranges::transform(sums, means.begin(), [](const Sums& sum) {
        const auto mean = [&](std::uint32_t total) {
            return static_cast<std::uint8_t>(total / std::max(sum.cells, 1U));
        };
        return io::Rgb{mean(sum.red), mean(sum.green), mean(sum.blue)};
    });
    return means;
}

Camera::Camera(const Box& view, const Rule& rule, std::optional<Scale> scale, std::int64_t fitted_side)
    : view_(view), colours_(state_colours(rule)), scale_(scale ? *scale : fitted(view, fitted_side)) {
    const std::int64_t columns = runtime::divide_up(view.width(), scale_.cells);
    const std::int64_t rows = runtime::divide_up(view.height(), scale_.cells);
    if (std::max(columns, rows) > max_side / scale_.pixels) {
        throw input_error("at this scale {} x {} cells need more than the limit of {} pixels a side; use a smaller "
                          "[:scale:], such as 1/{}, or a [:view:]",
                          io::with_commas(view.width()), io::with_commas(view.height()), max_side,
                          fitted(view, 4096).cells);
    }
    width_ = columns * scale_.pixels;
    height_ = rows * scale_.pixels;
}

std::array<io::Rgb, 256> Camera::palette() const {
    std::array<io::Rgb, 256> colours{background, live_colour};
    if (scale_.cells == 1) std::ranges::copy(colours_, colours.begin());
    for (unsigned i = 1; i < colours.size() && scale_.cells > 1; ++i)
        colours.at(i) = blend({background, {38, 140, 200}, live_colour}, i / 255.0);
    return colours;
}

void Camera::draw_enlarged(const CellSource& source, std::int64_t first_row, std::span<std::uint8_t> pixels) const {
    const std::int64_t end_row = first_row + std::ssize(pixels) / width_;
    const std::int64_t size = scale_.pixels;
    const std::int64_t inked = size >= 5 ? size - 1 : size;  // large cells have a gap between them
    const Box part{view_.x0, view_.y0 + first_row / size, view_.x1, view_.y0 + (end_row - 1) / size};
    source.for_each_part(part, [&](const Cells& cells) {
        for_each_word(cells, part, [&](const Cells::Tile& tile, std::int64_t y, Point first, std::uint64_t word) {
            const std::int64_t top = (first.y - view_.y0) * size;
            for (; word != 0; word &= word - 1) {
                const int x = std::countr_zero(word);
                const auto state = static_cast<std::uint8_t>(cells.state_in(tile, x, y));
                for (std::int64_t row = std::max(top, first_row); row < std::min(top + inked, end_row); ++row)
                    std::fill_n(&pixels[(row - first_row) * width_ + (first.x + x - view_.x0) * size], inked, state);
            }
        });
    });
}

void Camera::draw_shrunk(const CellSource& source, std::int64_t first_row, std::span<std::uint8_t> pixels) const {
    const std::int64_t size = scale_.cells;
    const std::int64_t top = view_.y0 + first_row * size;
    const Box part{view_.x0, top, view_.x1, std::min(view_.y1, top + std::ssize(pixels) / width_ * size - 1)};
    std::vector<double> counts(pixels.size());
    if (const Quadtree* const tree = source.tree(); tree != nullptr && !tree->can_expand() && size > Bitmap::side)
        tree->estimate_populations(part, size, counts);
    else
        source.for_each_part(part, [&](const Cells& cells) { count_cells(cells, part, size, counts); });
    // A single cell stays visible however far the picture is shrunk.
    std::ranges::transform(counts, pixels.begin(), [&](double count) {
        return static_cast<std::uint8_t>(
            count == 0 ? 0 : std::min(80 + 175 * std::sqrt(count) / static_cast<double>(size), 255.0));
    });
}

std::vector<std::uint8_t> Camera::draw(const CellSource& cells, std::uint32_t first_row, std::uint32_t rows) const {
    std::vector<std::uint8_t> pixels(rows * width_);
    if (scale_.cells == 1)
        draw_enlarged(cells, first_row, pixels);
    else
        draw_shrunk(cells, first_row, pixels);
    return pixels;
}

void Camera::write_png(io::OutputFile& file, const CellSource& cells) const {
    io::PngWriter png(file, width(), height(), io::PngWriter::Pixels::indexed, palette());
    const std::uint32_t band = (1U << 22) / width();
    for (std::uint32_t first = 0; first < height(); first += band) {
        const auto pixels = draw(cells, first, std::min(band, height() - first));
        for (std::size_t at = 0; at < pixels.size(); at += width())
            png.write_row(std::as_bytes(std::span(pixels).subspan(at, width())));
    }
    png.finish();
}

}  // namespace lockstep::life
