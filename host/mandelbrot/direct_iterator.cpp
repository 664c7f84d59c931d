#include "io/error.hpp"
#include "mandelbrot/formula_defines.hpp"
#include "mandelbrot/kernel_parameters.hpp"
#include "mandelbrot/renderer.hpp"
#include "mandelbrot/samples.hpp"
#include "runtime/launch_loop.hpp"
#include "runtime/quirks.hpp"

#include <cmath>

namespace lockstep::mandelbrot {
namespace {

using runtime::Device;
using runtime::Shape;
using runtime::Tunable;

/// AMD's Zen has two pipes that add beside two that multiply. z^2 + c with an fma leaves the adders idle half the time,
/// so there only every other way has one.
bool has_separate_adders(const Device& device) {
    return device.shape() == Shape::cpu && device.info().vendor == "AuthenticAMD";
}

/// An iteration is a chain of some ten cycles. Six chains keep the pipes full, and four if there are only two pipes of
/// 32 bytes.
unsigned default_cpu_ways(const Device& device) {
    return device.info().vector_bytes >= 64 || has_separate_adders(device) ? 6 : 4;
}

struct Tunables {
    Tunable ways, steps, group_side;

    explicit Tunables(const Device& device) : Tunables(device.shape() == Shape::cpu, default_cpu_ways(device)) {}

private:
    Tunables(bool cpu, unsigned cpu_ways)
        : ways(cpu ? Tunable{"mandelbrot.ways", cpu_ways, {2, 3, 4, 6}} : Tunable{"mandelbrot.ways", 1, {1, 2}}),
          steps{"mandelbrot.steps", cpu ? 32U : 16U, {8, 16, 32}},
          group_side(cpu ? Tunable{"mandelbrot.group_side", 2, {1, 2, 4}}
                         : Tunable{"mandelbrot.group_side", 8, {8, 16}}) {}
};

/// Whether a coordinate is so close to zero that products which underflow could change an orbit. Only an upright
/// lattice has such points.
bool nears_underflow(const Scene& scene) {
    const Lattice& lattice = scene.lattice;
    if (!lattice.upright()) return false;
    const auto tiny = [threshold = scene.precision == Precision::double_ ? 0x1p-900 : 0x1p-70](double value) {
        return value != 0 && std::abs(value) < threshold;
    };
    for (std::uint32_t x = 0; x <= lattice.width() * lattice.side(); ++x) {
        if (tiny(lattice.point(x, 0).re)) return true;
    }
    for (std::uint32_t y = 0; y <= lattice.height() * lattice.side(); ++y) {
        if (tiny(lattice.point(0, y).im)) return true;
    }
    return false;
}

class DirectIterator final : public Iterator {
public:
    DirectIterator(const Scene& scene, Samples& samples, Device& device, const Tunables& tunables)
        : scene_(scene), samples_(samples), device_(device),
          lanes_(formula_lanes(scene, device, scene.precision == Precision::double_ ? 8 : 4)),
          ways_(is_emulated(scene, device) ? 1 : device.value_of(tunables.ways)),
          group_side_(device.value_of(tunables.group_side)), escape_(build(device.value_of(tunables.steps))),
          unfinished_(device.buffer<std::uint32_t>(1)) {}

    /// The first launch is short even if no sample escapes. After it, samples only drop out, so each launch's time
    /// bounds the next one's.
    void iterate(const runtime::Progress& progress) override {
        const std::uint32_t width = samples_.band.width, height = samples_.band.height;
        const Coordinates& c = samples_.c.value();
        const runtime::Grid grid{{width / lanes_, height / ways_}, {group_side_, group_side_}};
        std::uint32_t start = 0;
        const auto launch = [&](std::uint64_t size) -> runtime::LaunchLoop::Launched {
            const auto stop = static_cast<std::uint32_t>(std::min<std::uint64_t>(start + size, scene_.limit));
            if (stop < scene_.limit) unfinished_.clear();
            escape_(grid, samples_.counts, samples_.z_re, samples_.z_im, samples_.tangents, unfinished_, c.re, c.im,
                    kernels::escape_parameters{.julia_re = bits_of(scene_.constant().re),
                                               .julia_im = bits_of(scene_.constant().im),
                                               .width = width,
                                               .height = height,
                                               .start = static_cast<int>(std::exchange(start, stop)),
                                               .stop = static_cast<int>(stop),
                                               .limit = static_cast<int>(scene_.limit),
                                               .keep_z = scene_.needs_z(),
                                               .upright = c.separable,
                                               .unit = scene_.unit()});
            return {size, stop < scene_.limit ? std::optional(unfinished_.download(1)) : std::nullopt};
        };
        const auto report = [&](std::uint32_t) { progress.report(static_cast<double>(start) / scene_.limit); };
        const std::uint64_t safe_work =
            (std::uint64_t{1} << 25) * lanes_ * device_.info().compute_units / cost_on(device_, scene_);
        // With emulated reals, a launch's tests and loads cost as much as several iterations.
        const std::uint64_t least = is_emulated(scene_, device_) ? 32 / cost_of(scene_) : 1;
        runtime::LaunchLoop{launch, report}.run(
            device_, {std::min<std::uint64_t>(safe_work / (width * height), 1U << 16),
                      runtime::max_loop_passes(device_.info()) / ways_ / std::min(cost_of(scene_), 2U), least});
    }

private:
    [[nodiscard]] std::uint64_t bits_of(double value) const {
        return scene_.has_doubles() ? std::bit_cast<std::uint64_t>(value)
                                    : std::bit_cast<std::uint32_t>(static_cast<float>(value));
    }

    [[nodiscard]] runtime::Kernel build(unsigned steps) const {
        const bool doubles = scene_.precision == Precision::double_;
        const bool fuses = (doubles ? device_.info().fp64 : device_.info().fp32).fma && !is_emulated(scene_, device_);
        const bool tiny = nears_underflow(scene_);
        const unsigned fused_every = has_separate_adders(device_) ? 2 : 1;
        return device_.kernel("mandelbrot/escape.cl", "escape",
                              with_formula(scene_, device_,
                                           {{"DOUBLE", doubles},
                                            {"FUSED", fuses && !tiny && scene_.formula.is_plain() ? fused_every : 0},
                                            {"PLAIN_SET", scene_.formula.is_plain()},
                                            {"LANES", lanes_},
                                            {"WAYS", ways_},
                                            {"STEPS", steps},
                                            {"WORK", scene_.count_work}}),
                              tiny ? runtime::Reals::exact : runtime::Reals::without_float_denormals);
    }

    const Scene& scene_;
    Samples& samples_;
    Device& device_;
    std::uint32_t lanes_, ways_, group_side_;
    runtime::Kernel escape_;
    runtime::Buffer<std::uint32_t> unfinished_;
};

}  // namespace

std::uint32_t direct_tile_height(const Device& device) {
    return device.value_of(Tunables(device).ways);
}

std::unique_ptr<Iterator> make_direct_iterator(const Scene& scene, Samples& samples, Device& device) {
    return std::make_unique<DirectIterator>(scene, samples, device, Tunables(device));
}

std::vector<Tunable> tunables(const Device& device) {
    const Tunables all(device);
    return {all.ways, all.steps, all.group_side};
}

}  // namespace lockstep::mandelbrot
