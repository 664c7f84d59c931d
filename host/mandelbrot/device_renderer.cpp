#include "lockstep/error.hpp"
#include "mandelbrot/painter.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/pacer.hpp"
#include "runtime/quirks.hpp"

#include <fmt/core.h>

#include <cmath>

namespace lockstep::mandelbrot {
namespace {

using runtime::Buffer;
using runtime::Device;
using runtime::Shape;
using runtime::Tunable;

struct Tunables {
    Tunable ways, steps, group_side;

    explicit Tunables(Shape shape)
        : ways(shape == Shape::cpu ? Tunable{"mandelbrot.ways", 4, {2, 3, 4, 6}}
                                   : Tunable{"mandelbrot.ways", 1, {1, 2}}),
          steps{"mandelbrot.steps", 16, {8, 16, 32}},
          group_side(shape == Shape::cpu ? Tunable{"mandelbrot.group_side", 2, {1, 2, 4}}
                                         : Tunable{"mandelbrot.group_side", 8, {8, 16}}) {}
};

/// How the escape kernel covers a band.
struct Layout {
    std::size_t real_bytes;
    std::uint32_t lanes, ways, steps, group_side;
    std::uint32_t width;      ///< samples a row, with padding
    std::uint32_t band_rows;  ///< pixel rows

    Layout(const Scene& scene, const Device& device, const Tunables& tunables)
        : real_bytes(scene.precision == Precision::double_ ? 8 : 4), lanes(device.lanes(real_bytes)),
          ways(device.value_of(tunables.ways)), steps(device.value_of(tunables.steps)),
          group_side(device.value_of(tunables.group_side)),
          width(runtime::round_up(scene.view.width * scene.side, device.lanes(sizeof(float)))) {
        // A CPU's band stays in its caches until it is encoded. A GPU's must fill the card many times over.
        const std::uint32_t samples = device.info().type == runtime::DeviceType::cpu ? 1U << 18 : 1U << 22;
        const std::uint32_t rows = std::max(1U, samples / width / scene.side);
        band_rows = std::min(rows >= ways ? rows / ways * ways : rows, scene.view.height);
    }

    [[nodiscard]] std::uint32_t height(const Scene& scene, std::uint32_t rows) const {
        return runtime::round_up(rows * scene.side, ways);
    }
};

/// Whether a coordinate is so close to zero that products which underflow could change an orbit.
bool nears_underflow(const Scene& scene) {
    const auto tiny = [threshold = scene.precision == Precision::double_ ? 0x1p-900 : 0x1p-70](double value) {
        return value != 0 && std::abs(value) < threshold;
    };
    for (std::uint32_t x = 0; x < scene.view.width * scene.side; ++x) {
        if (tiny(scene.view.re(scene.position(x)))) return true;
    }
    for (std::uint32_t y = 0; y < scene.view.height * scene.side; ++y) {
        if (tiny(scene.view.im(scene.position(y)))) return true;
    }
    return false;
}

runtime::Kernel build_escape(const Scene& scene, Device& device, const Layout& layout) {
    const bool doubles = scene.precision == Precision::double_;
    const runtime::FloatSupport& support = doubles ? device.info().fp64 : device.info().fp32;
    if (!support.available) {
        throw InputError(fmt::format("\"{}\" has no double precision; use --precision single or another --device",
                                     device.info().name));
    }
    const bool tiny = nears_underflow(scene);
    if (tiny && !support.denormals) {
        throw InputError(fmt::format("\"{}\" flushes tiny numbers to zero, and this view has points close enough to an "
                                     "axis for that to change counts; move the view or use another --device",
                                     device.info().name));
    }
    return device.kernel("mandelbrot/escape.cl", "escape",
                         {{"DOUBLE", doubles},
                          {"FUSED", support.fma && !tiny},
                          {"LANES", layout.lanes},
                          {"WAYS", layout.ways},
                          {"STEPS", layout.steps}});
}

class DeviceRenderer final : public Renderer {
public:
    DeviceRenderer(const Scene& scene, Device& device)
        : scene_(scene), device_(device), layout_(scene, device, Tunables(device.shape())),
          escape_(build_escape(scene, device, layout_)), samples_{layout_.width, reals(layout_.width),
                                                                  reals(layout_.height(scene, layout_.band_rows)),
                                                                  reals(max_samples()), reals(max_samples())},
          unfinished_(device.buffer<std::uint32_t>(1)) {
        if (scene.palette) painter_.emplace(scene, *scene.palette, device, max_samples());
        const std::size_t pixels = painter_ ? std::size_t{scene.view.width} * layout_.band_rows : 0;
        for (int i = 0; i < (layout_.band_rows < scene.view.height ? 2 : 1); ++i) {
            slots_.push_back({device.buffer<std::uint32_t>(max_samples()), device.buffer<std::uint32_t>(pixels),
                              device.buffer<Colour>(pixels)});
        }
        const std::uint32_t last = scene.view.width * scene.side - 1;
        fill(samples_.columns, layout_.width,
             [&](std::uint32_t x) { return scene.view.re(scene.position(std::min(x, last))); });
    }

    [[nodiscard]] std::uint32_t band_rows() const override { return layout_.band_rows; }

    Band render(std::uint32_t first_row, std::uint32_t rows, const runtime::Progress& progress) override {
        Slot& slot = slots_[bands_++ % slots_.size()];
        const std::uint32_t height = layout_.height(scene_, rows);
        fill(samples_.rows, height, [&](std::uint32_t y) {
            return scene_.view.im(scene_.position(first_row * scene_.side + std::min(y, rows * scene_.side - 1)));
        });
        iterate(slot.sample_counts, height, progress);

        struct Storage {
            runtime::Mapped<const std::uint32_t> counts;
            runtime::Mapped<const Colour> colours;
        };
        if (painter_) painter_->paint(samples_, slot.sample_counts, rows, slot.colours, slot.counts);
        const std::size_t pitch = painter_ ? scene_.view.width : layout_.width;
        const auto storage = std::make_shared<Storage>(
            Storage{(painter_ ? slot.counts : slot.sample_counts).map_for_reading(pitch * rows),
                    slot.colours.map_for_reading(painter_ ? pitch * rows : 0)});
        return {first_row, rows, scene_.view.width, pitch, storage->counts, storage->colours, storage};
    }

private:
    /// Bands take turns with two of these, so that one is encoded while the other is computed.
    struct Slot {
        Buffer<std::uint32_t> sample_counts, counts;
        Buffer<Colour> colours;
    };

    [[nodiscard]] std::size_t max_samples() const {
        return std::size_t{layout_.width} * layout_.height(scene_, layout_.band_rows);
    }

    Buffer<std::byte> reals(std::size_t count) { return device_.buffer<std::byte>(count * layout_.real_bytes); }

    template <class Coordinate>
    void fill(Buffer<std::byte>& buffer, std::uint32_t count, Coordinate&& coordinate) {
        std::vector<double> values(count);
        for (std::uint32_t i = 0; i < count; ++i) values[i] = coordinate(i);
        if (scene_.precision == Precision::double_) return buffer.write(std::as_bytes(std::span(values)));
        const std::vector<float> rounded(values.begin(), values.end());
        buffer.write(std::as_bytes(std::span(rounded)));
    }

    /// The first launch is short even if no sample escapes. After it, samples only drop out, so each launch's time
    /// bounds the next one's.
    void iterate(Buffer<std::uint32_t>& counts, std::uint32_t height, const runtime::Progress& progress) {
        const std::uint64_t safe_work = (std::uint64_t{1} << 25) * layout_.lanes * device_.info().compute_units;
        runtime::Pacer pacer(std::min<std::uint64_t>(safe_work / (layout_.width * height), 1U << 16),
                             runtime::max_loop_passes(device_.info()) / layout_.ways);
        const runtime::Grid grid{{layout_.width / layout_.lanes, height / layout_.ways},
                                 {layout_.group_side, layout_.group_side}};
        for (std::uint32_t start = 0;;) {
            const auto stop = static_cast<std::uint32_t>(std::min<std::uint64_t>(start + pacer.size(), scene_.limit));
            const runtime::ComputeClock clock(&device_);
            if (stop < scene_.limit) unfinished_.clear();
            escape_(grid, counts, samples_.z_re, samples_.z_im, unfinished_, samples_.columns, samples_.rows,
                    layout_.width, height, start, stop, scene_.limit, std::uint32_t{scene_.smooth});
            if (stop == scene_.limit || unfinished_.at(0) == 0) return;
            pacer.record(stop - start, clock.seconds());
            progress.report(static_cast<double>(stop) / scene_.limit);
            start = stop;
        }
    }

    const Scene& scene_;
    Device& device_;
    Layout layout_;
    runtime::Kernel escape_;
    Samples samples_;
    Buffer<std::uint32_t> unfinished_;
    std::optional<Painter> painter_;
    std::vector<Slot> slots_;
    std::size_t bands_ = 0;
};

}  // namespace

std::unique_ptr<Renderer> make_device_renderer(const Scene& scene, Device& device) {
    return std::make_unique<DeviceRenderer>(scene, device);
}

std::vector<Tunable> tunables(const Device& device) {
    const Tunables all(device.shape());
    return {all.ways, all.steps, all.group_side};
}

}  // namespace lockstep::mandelbrot
