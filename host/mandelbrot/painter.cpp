#include "mandelbrot/painter.hpp"

namespace lockstep::mandelbrot {
namespace {

runtime::Kernel build(runtime::Device& device, const Scene& scene, unsigned lanes, const std::string& name) {
    return device.kernel("mandelbrot/paint.cl", name,
                         {{"DOUBLE", scene.precision == Precision::double_}, {"LANES", lanes}});
}

}  // namespace

Painter::Painter(const Scene& scene, const Palette& palette, runtime::Device& device, std::size_t max_samples)
    : scene_(scene), lanes_(device.lanes(sizeof(float))), shade_(build(device, scene, lanes_, "shade")),
      paint_(build(device, scene, lanes_, "paint")), shades_(device.buffer<std::int32_t>(max_samples)),
      colours_(device.buffer_of<Colour>(palette.colours)),
      ramp_starts_(device.buffer_of<std::int64_t>(palette.ramp_starts)),
      to_linear_(device.buffer_of<std::uint16_t>(light_tables().to_linear)),
      from_linear_(device.buffer_of<std::uint8_t>(light_tables().from_linear)) {}

void Painter::paint(const Samples& samples, const runtime::Buffer<std::uint32_t>& sample_counts, std::uint32_t rows,
                    runtime::Buffer<Colour>& colours, runtime::Buffer<std::uint32_t>& counts) {
    const std::uint32_t sample_rows = rows * scene_.side;
    const auto ramp_steps = static_cast<std::uint32_t>(ramp_starts_.size());
    shade_({{samples.width / lanes_, sample_rows}, {lanes_ == 1 ? 128U : 16U}}, shades_, sample_counts, samples.z_re,
           samples.z_im, samples.columns, samples.rows, samples.width, sample_rows, scene_.limit,
           std::uint32_t{scene_.smooth}, std::uint32_t{ramp_steps == 0});
    paint_({{scene_.view.width, rows}, {128}}, colours, counts, sample_counts, shades_, colours_, ramp_starts_,
           to_linear_, from_linear_, scene_.view.width, rows, samples.width, scene_.side, scene_.limit, ramp_steps);
}

}  // namespace lockstep::mandelbrot
