#include "mandelbrot/samples.hpp"

#include "runtime/arithmetic.hpp"

namespace lockstep::mandelbrot {
namespace {

/// A CPU's band stays in its caches until it is encoded. A GPU's must fill the card many times over.
std::uint32_t rows_for(const Lattice& lattice, const runtime::Device& device, std::uint32_t width,
                       std::uint32_t tile_height) {
    const std::uint32_t samples = device.info().type == runtime::DeviceType::cpu ? 1U << 18 : 1U << 22;
    const std::uint32_t rows = std::max(1U, samples / width / lattice.side());
    return std::min(rows >= tile_height ? rows / tile_height * tile_height : rows, lattice.height());
}

}  // namespace

Samples::Samples(const Scene& scene, runtime::Device& device, std::uint32_t tile_height)
    : lattice_(scene.lattice), tile_height_(tile_height), halo_(scene.has_halo() ? 1 : 0),
      width_(runtime::round_up(lattice_.width() * lattice_.side(), device.lanes(sizeof(float))) +
             halo_ * device.lanes(sizeof(float))),
      band_rows(rows_for(lattice_, device, width_, tile_height)), band(shape_of(0, band_rows)),
      capacity(std::size_t{band.width} * band.height), counts(device.buffer<std::uint32_t>(capacity)),
      z_re(reals(scene, device, capacity)), z_im(reals(scene, device, capacity)),
      tangents(reals(scene, device, capacity * 2 * scene.tangents())),
      fractions(device.buffer<float>(scene.palette ? capacity : 0)),
      distances(device.buffer<float>(scene.distances ? 2 * capacity : 0)) {
    if (!scene.stored && (!is_deep(scene.precision) || scene.needs_z()))
        c.emplace(scene, device, Coordinates::Kind::points, band);
}

BandShape Samples::shape_of(std::uint32_t first_row, std::uint32_t rows) const {
    const std::uint32_t side = lattice_.side();
    return {.width = width_,
            .height = runtime::round_up(rows * side + halo_, tile_height_),
            .last_column = lattice_.width() * side - 1 + halo_,
            .first_row = first_row * side,
            .last_row = (first_row + rows) * side - 1 + halo_};
}

void Samples::select(std::uint32_t first_row, std::uint32_t rows) {
    band = shape_of(first_row, rows);
    if (c) c->select(band);
}

}  // namespace lockstep::mandelbrot
