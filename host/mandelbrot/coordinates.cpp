#include "mandelbrot/coordinates.hpp"

#include "mandelbrot/kernel_parameters.hpp"

#include <cmath>

namespace lockstep::mandelbrot {
namespace {

/// What `term` gives for `count` columns or rows from `first` on, which stop at `last`.
auto terms(std::uint32_t first, std::uint32_t count, std::uint32_t last, auto term) {
    std::vector<decltype(term(first))> values(count);
    for (std::uint32_t i = 0; i < count; ++i) values[i] = term(std::min(first + i, last));
    return values;
}

}  // namespace

runtime::Buffer<std::byte> reals(const Scene& scene, runtime::Device& device, std::size_t count) {
    return device.buffer<std::byte>(count * (scene.has_doubles() ? sizeof(double) : sizeof(float)));
}

Coordinates::Coordinates(const Scene& scene, runtime::Device& device, Kind kind, const BandShape& largest)
    : lattice_(scene.lattice), device_(device), kind_(kind), doubles_(scene.has_doubles()),
      separable(kind == Kind::points ? lattice_.upright() : lattice_.has_separable_offsets()),
      re(reals(scene, device, std::size_t{largest.width} * (separable ? 1 : largest.height))),
      im(reals(scene, device, std::size_t{largest.height} * (separable ? 1 : largest.width))) {
    if (separable)
        write(re, terms(0, largest.width, largest.last_column, [&](std::uint32_t x) { return at(x, 0).re; }));
}

Point Coordinates::at(std::uint32_t column, std::uint32_t row) const {
    return kind_ == Kind::points ? lattice_.point(column, row) : lattice_.offset(column, row);
}

void Coordinates::write(runtime::Buffer<std::byte>& buffer, const std::vector<double>& values) const {
    if (doubles_) return buffer.write(std::as_bytes(std::span(values)));
    const std::vector<float> rounded(values.begin(), values.end());
    buffer.write(std::as_bytes(std::span(rounded)));
}

void Coordinates::select(const BandShape& band) {
    if (separable)
        write(im, terms(band.first_row, band.height, band.last_row, [&](std::uint32_t y) { return at(0, y).im; }));
    else
        place_on_device(band);
}

void Coordinates::place_on_device(const BandShape& band) {
    const auto columns = device_.buffer_of<Point>(
        terms(0, band.width, band.last_column, std::bind_front(&Lattice::column_term, &lattice_)));
    const auto rows = device_.buffer_of<double>(
        terms(band.first_row, band.height, band.last_row, std::bind_front(&Lattice::row_term, &lattice_)));
    const auto& [a, b, c, d] = lattice_.matrix();
    const runtime::Kernel place =
        device_.kernel("mandelbrot/place.cl", "place", {{"REAL", doubles_ ? "double" : "float"}});
    place({{band.width, band.height}, {128}}, re, im, columns, rows,
          kernels::place_parameters{.matrix = {a, b, c, d},
                                    .ring_scale = lattice_.ring_scale(),
                                    .center_re = lattice_.center().re.rounded(),
                                    .center_im = lattice_.center().im.rounded(),
                                    .factor = std::ldexp(1.0, lattice_.exponent()),
                                    .width = band.width,
                                    .height = band.height,
                                    .points = kind_ == Kind::points});
}

}  // namespace lockstep::mandelbrot
