#include "mandelbrot/painter.hpp"

#include "mandelbrot/kernel_parameters.hpp"
#include "runtime/arithmetic.hpp"

namespace lockstep::mandelbrot {
namespace {

runtime::Kernel build(runtime::Device& device, const Scene& scene, unsigned lanes, const std::string& name) {
    return device.kernel("mandelbrot/paint.cl", name,
                         {{"DOUBLE", needs_doubles(scene.precision)},
                          {"LANES", lanes},
                          {"CYCLE_BITS", Palette::cycle_bits},
                          {"SEGMENTS", Palette::segment_count}});
}

}  // namespace

Painter::Painter(const Scene& scene, const Samples& samples, runtime::Device& device)
    : scene_(scene), palette_(*scene.palette), samples_(samples), lanes_(device.lanes(sizeof(float))),
      smooth_(build(device, scene, lanes_, "smooth_counts")), shade_(build(device, scene, lanes_, "shade")),
      paint_(build(device, scene, lanes_, "paint")), fractions_(device.buffer<float>(samples.capacity)),
      shades_(device.buffer<std::int32_t>(samples.capacity)), colours_(device.buffer_of<Colour>(palette_.colours)),
      segments_(device.buffer_of<Palette::Segment>(palette_.segments)),
      ramp_starts_(device.buffer_of<std::int64_t>(palette_.ramp_starts)),
      to_linear_(device.buffer_of<std::uint16_t>(light_tables().to_linear)),
      from_linear_(device.buffer_of<std::uint8_t>(light_tables().from_linear)),
      most_pixels_(std::size_t{scene.lattice.width()} * samples.band_rows),
      pixel_colours_(device.buffer<Colour>(most_pixels_)),
      pixel_fractions_(device.buffer<float>(scene.fractions ? most_pixels_ : 0)) {}

Painter::Painted Painter::paint(std::uint32_t rows) {
    const Lattice& lattice = scene_.lattice;
    const kernels::paint_parameters p{.step = palette_.step,
                                      .phase = palette_.phase,
                                      .width = lattice.width(),
                                      .height = rows,
                                      .side = lattice.side(),
                                      .pitch = samples_.band.width,
                                      .padded_rows = samples_.band.height,
                                      .limit = static_cast<int>(scene_.limit),
                                      .upright = lattice.upright(),
                                      .smooth = scene_.smooth,
                                      .shading = scene_.shading,
                                      .keep_fractions = scene_.fractions,
                                      .kind = static_cast<std::uint32_t>(palette_.kind),
                                      .base = static_cast<int>(palette_.base),
                                      .rate = palette_.rate,
                                      .ramp_steps = static_cast<std::uint32_t>(ramp_starts_.size())};
    const runtime::Extent group{lanes_ == 1 ? 128U : 16U};
    if (scene_.needs_z()) {
        smooth_({{p.pitch / lanes_, p.padded_rows}, group}, fractions_, samples_.counts, samples_.z_re, samples_.z_im,
                samples_.c.value().re, samples_.c.value().im, p);
    }
    shade_({{runtime::divide_up(p.width * p.side, lanes_), rows * p.side}, group}, shades_, samples_.counts, fractions_,
           segments_, p);
    paint_({{p.width, rows}, {128}}, pixel_colours_, pixel_fractions_, samples_.counts, fractions_, shades_, colours_,
           ramp_starts_, to_linear_, from_linear_, p);
    const std::size_t count = std::size_t{lattice.width()} * rows;
    return {pixel_colours_.download(count), pixel_fractions_.download(scene_.fractions ? count : 0)};
}

}  // namespace lockstep::mandelbrot
