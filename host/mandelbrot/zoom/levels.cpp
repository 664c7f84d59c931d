#include "mandelbrot/zoom/levels.hpp"

#include <cmath>
#include <numbers>

namespace lockstep::mandelbrot::zoom {
namespace {

/// More samples along a pixel's side would take long to paint, and smooth little more.
constexpr std::uint32_t most_level_side = 4;

/// Every `stride`th column and row.
std::shared_ptr<const SampleImage> thinned(const SampleImage& all, std::uint32_t stride) {
    const auto image = std::make_shared<SampleImage>(SampleImage{(all.columns - 1) / stride + 1});
    const float scale = 1 / static_cast<float>(stride);
    for (std::uint32_t row = 0; row < all.rows(); row += stride) {
        for (std::uint32_t column = 0; column < all.columns; column += stride) {
            Sample& sample = image->samples.emplace_back(all.at(column, row));
            sample.distance = {sample.distance.re * scale, sample.distance.im * scale};
        }
    }
    return image;
}

/// As many samples, but interpolated between every `stride`th, so that neighbours show the slope at that spacing.
/// A cell is inside the set if its first sample is.
std::shared_ptr<const SampleImage> coarsened(const SampleImage& all, std::uint32_t stride, std::uint32_t limit) {
    struct Between {
        std::uint32_t first, second;
        double share;  ///< of the second
    };
    const auto between = [&](std::uint32_t place, std::uint32_t size) {
        const std::uint32_t first = place / stride * stride, second = std::min(first + stride, size - 1);
        return Between{first, second, place == first ? 0 : static_cast<double>(place - first) / (second - first)};
    };
    const auto image = std::make_shared<SampleImage>(SampleImage{all.columns});
    for (std::uint32_t row = 0; row < all.rows(); ++row) {
        for (std::uint32_t column = 0; column < all.columns; ++column) {
            const Between x = between(column, all.columns), y = between(row, all.rows());
            const auto mixed = [&](auto part) {
                const auto along = [&](std::uint32_t line) {
                    const auto from = static_cast<double>(all.at(x.first, line).*part);
                    return from + (static_cast<double>(all.at(x.second, line).*part) - from) * x.share;
                };
                return along(y.first) + (along(y.second) - along(y.first)) * y.share;
            };
            const double count = mixed(&Sample::count), below = std::floor(count);
            image->samples.push_back(all.at(x.first, y.first).count == limit
                                         ? Sample{limit}
                                         : Sample{static_cast<std::uint32_t>(below),
                                                  static_cast<float>(count - below + mixed(&Sample::fraction))});
        }
    }
    return image;
}

}  // namespace

void to_ring_axes(SampleImage& samples, const Lattice& ring) {
    for (std::uint32_t row = 0; row < samples.rows(); ++row) {
        // `Lattice::steps` divides the outer radius into as many steps as there are rows.
        const double scale = ring.width() / (2 * std::numbers::pi * ring.row_term(row) * ring.height());
        for (std::uint32_t column = 0; column < samples.columns; ++column) {
            Complex<float>& distance = samples.samples[std::size_t{row} * samples.columns + column].distance;
            const Point turned =
                ring.along_axes({static_cast<double>(distance.re), static_cast<double>(distance.im)}, column);
            distance = {static_cast<float>(turned.re * scale), static_cast<float>(turned.im * scale)};
        }
    }
}

Scene level_scene(const ExponentialMap& map, std::uint32_t ring, int level, const Rendered& rendered,
                  bool by_neighbours) {
    Ring shape = map.ring(ring);
    std::uint32_t side = rendered.fractal.colouring.supersample, stride = 1;
    for (; shape.columns > map.columns(level); shape.columns /= 2, shape.rows /= 2)
        (!by_neighbours && 2 * side <= most_level_side ? side : stride) *= 2;
    auto samples = stride == 1 ? rendered.samples : thinned(*rendered.samples, stride);
    if (by_neighbours && level > map.top_level())
        samples = coarsened(*samples, 1U << (level - map.top_level()), rendered.limit);
    return {.lattice = Lattice(shape, side),
            .limit = rendered.limit,
            .precision = rendered.precision,
            .stored = std::move(samples)};
}

}  // namespace lockstep::mandelbrot::zoom
