#include "mandelbrot/painter.hpp"

#include "mandelbrot/formula_defines.hpp"
#include "mandelbrot/kernel_parameters.hpp"
#include "runtime/arithmetic.hpp"

namespace lockstep::mandelbrot {
namespace {

/// Only smoothing depends on the formula and the precision, so the others are built once for all.
runtime::Kernel build(runtime::Device& device, const Scene& scene, unsigned lanes, const std::string& name) {
    return device.kernel("mandelbrot/paint.cl", name,
                         with_formula(scene, device,
                                      {{"DOUBLE", scene.has_doubles()},
                                       {"LANES", lanes},
                                       {"CYCLE_BITS", Palette::cycle_bits},
                                       {"SEGMENTS", Palette::segment_count}}),
                         runtime::Reals::without_float_denormals);
}

/// The slopes' light for each column, in two planes.
std::vector<float> lights_of(const Scene& scene, std::size_t pitch) {
    std::vector<float> lights(scene.slope_strength != 0 ? 2 * pitch : 0);
    for (std::uint32_t column = 0; column < lights.size() / 2; ++column) {
        const Complex<float> light = scene.light_at(column);
        lights[column] = light.re;
        lights[pitch + column] = light.im;
    }
    return lights;
}

}  // namespace

Painter::Painter(const Scene& scene, const Samples& samples, runtime::Device& device)
    : scene_(scene), palette_(*scene.palette), samples_(samples),
      lanes_(is_emulated(Scene(), device) ? 1 : device.lanes(sizeof(float))),
      smoothing_lanes_(formula_lanes(scene, device, sizeof(float))),
      smooth_(build(device, scene, smoothing_lanes_, "smooth_counts")), shade_(build(device, Scene(), lanes_, "shade")),
      paint_(build(device, Scene(), lanes_, "paint")), leads_(device.buffer_of<float>(scene.smoothing.leads)),
      lights_(device.buffer_of<float>(lights_of(scene, samples.band.width))),
      shades_(device.buffer<std::int32_t>(samples.capacity)),
      tilts_(device.buffer<std::int32_t>(scene.slope_strength != 0 ? samples.capacity : 0)),
      colours_(device.buffer_of<Colour>(palette_.colours)),
      segments_(device.buffer_of<Palette::Segment>(palette_.segments)),
      ramp_starts_(device.buffer_of<std::int64_t>(palette_.ramp_starts)),
      to_linear_(device.buffer_of<std::uint16_t>(light_tables().to_linear)),
      from_linear_(device.buffer_of<std::uint8_t>(light_tables().from_linear)),
      most_pixels_(std::size_t{scene.lattice.width()} * samples.band_rows),
      pixel_colours_(device.buffer<Colour>(most_pixels_)),
      pixel_fractions_(device.buffer<float>(scene.fractions ? most_pixels_ : 0)) {}

Painter::Painted Painter::paint(std::uint32_t rows) {
    const Lattice& lattice = scene_.lattice;
    const auto step = [matrix = lattice.steps().matrix](std::size_t i) { return static_cast<float>(matrix.at(i)); };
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
                                      .ramp_steps = static_cast<std::uint32_t>(ramp_starts_.size()),
                                      .julia_re = static_cast<float>(scene_.constant().re),
                                      .julia_im = static_cast<float>(scene_.constant().im),
                                      .far_norm = scene_.smoothing.far_norm,
                                      .per_octave = scene_.smoothing.per_octave,
                                      .unit = scene_.unit(),
                                      .steps = {step(0), step(1), step(2), step(3)},
                                      .analytic = scene_.analytic,
                                      .slope_strength = scene_.slope_strength,
                                      .nearness = scene_.nearness,
                                      .transfer = static_cast<std::uint32_t>(palette_.transfer),
                                      .first_place = palette_.first_place,
                                      .most_nearness = palette_.most_nearness,
                                      .traditional_differences = scene_.traditional_differences,
                                      .inside = scene_.inside};
    const runtime::Extent group{lanes_ == 1 ? 128U : 16U};
    if (scene_.needs_z() && !scene_.stored) {
        smooth_({{p.pitch / smoothing_lanes_, p.padded_rows}, group}, samples_.fractions, samples_.distances,
                samples_.counts, samples_.z_re, samples_.z_im, samples_.tangents, samples_.c.value().re,
                samples_.c.value().im, leads_, p);
    }
    shade_({{runtime::divide_up(p.width * p.side, lanes_), rows * p.side}, group}, shades_, tilts_, samples_.counts,
           samples_.fractions, samples_.distances, lights_, segments_, p);
    paint_({{p.width, rows}, {128}}, pixel_colours_, pixel_fractions_, samples_.counts, samples_.fractions, shades_,
           tilts_, colours_, ramp_starts_, to_linear_, from_linear_, p);
    const std::size_t count = std::size_t{lattice.width()} * rows;
    return {pixel_colours_.download(count), pixel_fractions_.download(scene_.fractions ? count : 0)};
}

}  // namespace lockstep::mandelbrot
